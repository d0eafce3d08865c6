import { contains, overlap, parseCidr } from '../../base/cidr.ts';
import { MusterError } from '../../base/errors.ts';
import { withCurrentCloud } from '../../engine/clouds.ts';
import type { Session } from '../../engine/session.ts';
import type { Cluster } from '../../model/cluster.ts';
import { findGatewayNode, type GatewayNode } from './gateway-node.ts';
import type { Members } from './members.ts';
import { nameShown } from './ranges.ts';

/** Answers to a site's range go into its tunnel, so it must hold no address that is to be answered outside of one. */
export async function requireNoCapture(
  { clouds, config, sees }: Session,
  { hub, clients, settings }: Members,
  hubPost: GatewayNode,
  routes: readonly string[],
): Promise<void> {
  if (routes.length === 0) return;
  const shown = ({ name }: Cluster): string => nameShown({ kind: 'client', name }, sees);
  // A cloud that cannot be asked must not keep a site out.
  const posts = await Promise.all(
    clients.map((client) => findGatewayNode(clouds, withCurrentCloud(client, config().clouds)).catch(() => null)),
  );
  for (const gatewayHost of [hubPost, ...posts]) {
    const range =
      gatewayHost?.node.publicIp && routes.find((route) => overlap(route, `${gatewayHost.node.publicIp}/32`));
    if (range)
      throw new MusterError(
        'refused',
        `--routes ${range} holds the public address of ${shown(gatewayHost.cluster)}, whose tunnel would break. Give ranges that leave it out.`,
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
