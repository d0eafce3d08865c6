import { contains, overlap, parseCidr } from '../base/cidr.ts';
import { MusterError } from '../base/errors.ts';
import { withCurrentCloud } from '../cloud/clouds.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Session } from '../session.ts';
import type { Members } from './members.ts';
import { findPost, type Post } from './post.ts';
import { nameShown } from './ranges.ts';

/** Answers to a site's range go into its tunnel, so it must hold no address that is to be answered outside of one. */
export async function requireNoCapture(
  { clouds, config, sees }: Session,
  { hub, clients, settings }: Members,
  hubPost: Post,
  routes: readonly string[],
): Promise<void> {
  if (routes.length === 0) return;
  const shown = ({ name }: Cluster): string => nameShown({ kind: 'client', name }, sees);
  // A cloud that cannot be asked must not keep a site out.
  const posts = await Promise.all(
    clients.map((client) => findPost(clouds, withCurrentCloud(client, config().clouds)).catch(() => null)),
  );
  for (const post of [hubPost, ...posts]) {
    const range = post?.node.publicIp && routes.find((route) => overlap(route, `${post.node.publicIp}/32`));
    if (range)
      throw new MusterError(
        'refused',
        `--routes ${range} holds the public address of ${shown(post.cluster)}, whose tunnel would break. Give ranges that leave it out.`,
      );
  }
  const isHeld = (source: string): boolean => routes.some((route) => holds(route, source));
  for (const router of [hub, ...(settings.clientToClient ? clients : [])]) {
    const { sshFrom } = router.template.network;
    if (sshFrom.length > 0 && sshFrom.every(isHeld))
      throw new MusterError(
        'refused',
        `--routes holds all of the ssh_from of ${shown(router)}, so Muster would be locked out. Give ranges that leave out where it connects from.`,
      );
  }
}

function holds(route: string, source: string): boolean {
  const [outer, inner] = [parseCidr(route), parseCidr(source)];
  return outer !== null && inner !== null && contains(outer, inner);
}
