import { toFault } from '../../base/errors.ts';
import { poll } from '../../base/retry.ts';
import type { Outcome } from '../../cloud/contract.ts';
import { hasStatus, outcomeOfError } from '../../cloud/http/errors.ts';
import { goals, type MachineAction, outcomeIfGone, reject } from '../../cloud/outcomes.ts';
import { rejectUnlessOwned } from '../../cloud/ownership.ts';
import type { Cluster } from '../../model/cluster.ts';
import { findServer, stateOf } from './machines.ts';
import type { ApiServer } from './replies.ts';
import type { CloudscaleSession } from './session.ts';
import { ownerOf } from './tags.ts';
import { traits } from './traits.ts';

const verbs = { on: 'start', off: 'stop', reboot: 'reboot' };
const endStates: Partial<Record<MachineAction, string>> = { on: 'running', off: 'stopped' };

/** For one call. The runner then asks again, as it does after any conflict. */
const mostPolls = 40;

export function changeNodes(
  session: CloudscaleSession,
  cluster: Cluster,
  ids: string[],
  action: MachineAction,
): Promise<Outcome[]> {
  return Promise.all(ids.map((id) => changeNode(session, cluster, id, action)));
}

async function changeNode(
  session: CloudscaleSession,
  cluster: Cluster,
  id: string,
  action: MachineAction,
): Promise<Outcome> {
  let server: ApiServer | undefined;
  try {
    server = await session.attempt(goals[action], pollUntilSteady(session, cluster, id));
  } catch (error) {
    return { status: 'rejected', fault: toFault(error) };
  }
  if (!server) return outcomeIfGone(action, id);
  const rejection = rejectUnlessOwned(cluster, `The server ${id}`, ownerOf(server));
  if (rejection) return rejection;
  // One that is stuck goes on being billed, so its deletion is asked for all the same.
  if (server.status === 'changing' && action !== 'remove')
    return reject('conflict', 'The server is still changing. Try again later.');
  if (server.status === endStates[action]) return { status: 'accepted', id };

  const call =
    action === 'remove'
      ? session.send('DELETE', `servers/${id}`)
      : session.send('POST', `servers/${id}/${verbs[action]}`);
  try {
    await session.attempt(goals[action], call);
    return { status: 'accepted', id };
  } catch (error) {
    if (hasStatus(error, 404)) return outcomeIfGone(action, id);
    if (hasStatus(error, 400) && action === 'on' && stateOf(server) === 'failed')
      return reject(
        'invalid',
        `${toFault(error).message} The API has no other way to recover a failed server. Ask cloudscale.ch's support to look at ${id}.`,
      );
    // These calls have no body to be wrong, so a 400 is about the server's state.
    return hasStatus(error, 400) ? reject('conflict', toFault(error).message) : outcomeOfError(error);
  }
}

/** A server that is `changing` may refuse any request, even to be deleted. */
export function pollUntilSteady(
  session: CloudscaleSession,
  cluster: Cluster,
  id: string,
): Promise<ApiServer | undefined> {
  return poll(
    { clock: session.clock, pauseMs: traits.pollMs, attempts: mostPolls },
    () => findServer(session, id),
    (server) => server?.status !== 'changing' || ownerOf(server) !== cluster.id,
  );
}
