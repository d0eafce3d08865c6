import type { NetworkWatch } from '../../cloud/contract.ts';
import { pollUntil } from '../../cloud/poll.ts';
import { findServer } from './machines.ts';
import type { ApiServer } from './replies.ts';
import type { CloudscaleSession } from './session.ts';

const limitMs = 15 * 60_000;

export type Watch = Pick<NetworkWatch, 'signal'>;

/** `awaited` completes "Timed out waiting for". */
export function until<T>(
  { clock }: CloudscaleSession,
  { signal }: Watch,
  awaited: string,
  look: () => Promise<T | undefined | false>,
): Promise<T> {
  return pollUntil({ clock, signal, awaited, limitMs }, look);
}

/** Null if there is no such server. */
export function steadyServer(session: CloudscaleSession, id: string, watch: Watch): Promise<ApiServer | null> {
  return until(session, watch, `the server ${id}, last seen as changing,`, async () => {
    const server = await findServer(session, id);
    return server?.status !== 'changing' && (server ?? null);
  });
}
