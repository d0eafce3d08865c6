import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../../base/errors.ts';
import { poll } from '../../../base/retry.ts';
import { printable } from '../../../base/wording.ts';
import type { Labels } from '../../../cloud/editing.ts';
import { HttpError } from '../../../cloud/http/errors.ts';
import { requireOwned } from '../../../cloud/ownership.ts';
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
  const look = async (): Promise<Server> =>
    requireOwned(cluster, `The server ${id}`, await steadyServer(session, id, watch), ownerOf);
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
  const policy = { clock: session.clock, signal: watch.signal, pauseMs: traits.pollMs, limitMs: traits.lagMs };
  const { slug } = (await poll(policy, look, (server) => server.flavor.slug === flavor)).flavor;
  if (slug === flavor) return;
  throw (
    doubt ??
    new MusterError(
      'unavailable',
      `cloudscale.ch accepted the request, but the server is still a ${printable(slug)}. Try again later.`,
    )
  );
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
    const server = requireOwned(cluster, `The server ${id}`, await lookUntilSteady(session, cluster, id), ownerOf);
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
