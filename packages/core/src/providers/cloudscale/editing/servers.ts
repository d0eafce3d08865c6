import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { Labels } from '../../../cloud/editing.ts';
import { HttpError } from '../../../cloud/http/errors.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { withTagEdits } from '../../../model/tags.ts';
import { lookUntilSteady } from '../change.ts';
import { detailsOf } from '../details.ts';
import { flavorFor, listFlavors } from '../offerings.ts';
import { type Server, serverSchema } from '../replies.ts';
import { serverName } from '../server-request.ts';
import type { Session } from '../session.ts';
import { listOwned, ownerOf, tagKeys, userTags } from '../tags.ts';
import { traits } from '../traits.ts';
import { steadyServer, type Watch } from '../waiting.ts';

function requireOwn(cluster: Cluster, id: string, server: Server | null | undefined): Server {
  if (server && ownerOf(server) === cluster.id) return server;
  throw new MusterError('invalid', `The server ${id} is not a node of ${cluster.name}, so it was left alone.`);
}

export async function typeFor(session: Session, cluster: Cluster, size: string): Promise<string> {
  const { found, fault } = flavorFor(size, await listFlavors(session, detailsOf(cluster).zone));
  if (!found) throw new MusterError('invalid', fault);
  return found.id;
}

export async function resize(
  session: Session,
  cluster: Cluster,
  id: string,
  flavor: string,
  watch: Watch,
): Promise<void> {
  const look = async (): Promise<Server> => requireOwn(cluster, id, await steadyServer(session, id, watch));
  const before = await look();
  if (before.flavor.slug === flavor) return;
  if (before.status !== 'stopped')
    throw new MusterError(
      'conflict',
      `The server is ${printable(before.status)}, and takes a new flavor only while it is stopped.`,
    );

  let doubt: HttpError | undefined;
  try {
    await session.send('PATCH', `servers/${id}`, { flavor });
  } catch (error) {
    if (!(error instanceof HttpError && error.inDoubt)) throw error;
    doubt = error;
  }
  // It may show as it was for a moment, before it shows as changing.
  for (let waitedMs = 0; ; waitedMs += traits.pollMs) {
    const now = await look();
    if (now.flavor.slug === flavor) return;
    if (waitedMs >= traits.lagMs)
      throw (
        doubt ??
        new MusterError(
          'unavailable',
          `cloudscale.ch took the order, but the server is still a ${printable(now.flavor.slug)}. Try again later.`,
        )
      );
    await session.clock.sleep(traits.pollMs, watch.signal);
  }
}

export async function tagsOf(
  session: Session,
  cluster: Cluster,
  ids: readonly string[],
): Promise<Map<string, Record<string, string>>> {
  const meant = new Set(ids);
  const servers = await listOwned(session, 'servers', serverSchema, cluster.id);
  return new Map(servers.filter(({ uuid }) => meant.has(uuid)).map((server) => [server.uuid, userTags(server)]));
}

/** A PATCH takes one attribute, and replaces all the tags. */
export async function relabel(
  session: Session,
  cluster: Cluster,
  id: string,
  { name, tags: edits }: Labels,
): Promise<void> {
  const patch = async (changeFor: (server: Server) => object | false): Promise<void> => {
    const server = requireOwn(cluster, id, await lookUntilSteady(session, cluster, id));
    if (server.status === 'changing')
      throw new MusterError('conflict', 'The server is still changing. Try again later.');
    const change = changeFor(server);
    if (change) await session.send('PATCH', `servers/${id}`, change);
  };
  await patch((server) => {
    const tags = withTagEdits(server.tags, { ...edits, ...(name !== undefined && { [tagKeys.alias]: name }) });
    return !isDeepStrictEqual(tags, server.tags) && { tags };
  });
  if (name === undefined) return;
  const shown = serverName(cluster, name);
  await patch((server) => server.name !== shown && { name: shown });
}
