import { MusterError } from '../../../base/errors.ts';
import { poll } from '../../../base/retry.ts';
import { printable } from '../../../base/wording.ts';
import { HttpError } from '../../../cloud/http/errors.ts';
import { requireOwned } from '../../../cloud/ownership.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { detailsOf } from '../details.ts';
import { flavorFor, listFlavors } from '../offerings.ts';
import type { ApiServer } from '../replies.ts';
import type { CloudscaleSession } from '../session.ts';
import { ownerOf } from '../tags.ts';
import { traits } from '../traits.ts';
import { steadyServer, type Watch } from '../wait.ts';

export async function typeFor(session: CloudscaleSession, cluster: Cluster, size: string): Promise<string> {
  const { found, fault } = flavorFor(size, await listFlavors(session, detailsOf(cluster).zone));
  if (!found) throw new MusterError('invalid', fault);
  return found.id;
}

export async function resize(
  session: CloudscaleSession,
  cluster: Cluster,
  id: string,
  flavor: string,
  watch: Watch,
): Promise<void> {
  const look = async (): Promise<ApiServer> =>
    requireOwned(cluster, `The server ${id}`, await steadyServer(session, id, watch), ownerOf);
  const before = await look();
  if (before.flavor.slug === flavor) return;
  if (before.status !== 'stopped')
    throw new MusterError(
      'conflict',
      `The server is ${printable(before.status)}, and its flavor can change only while it is stopped.`,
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
