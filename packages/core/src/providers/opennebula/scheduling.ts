import { formatDuration } from '../../base/wording.ts';
import type { Outcome } from '../../cloud/contract.ts';
import { reject } from '../../cloud/outcomes.ts';
import type { Cluster } from '../../model/cluster.ts';
import { listVms, reasonOf, type Vm } from './machines.ts';
import type { OpenNebulaSession } from './session.ts';
import { vmStates } from './states.ts';
import { traits } from './traits.ts';

/**
 * OpenNebula accepts a VM that no host has room for, and leaves it PENDING for ever. One that the scheduler keeps
 * turning down is terminated, so that the pool's next size can be tried.
 */
export async function awaitHosts(
  session: OpenNebulaSession,
  cluster: Cluster,
  outcomes: Outcome[],
): Promise<Outcome[]> {
  const ids = new Set(outcomes.flatMap((outcome) => (outcome.status === 'accepted' ? outcome.id : [])));
  // If a listing fails, the VMs are there all the same, and the runner watches them.
  const unplaced = ids.size === 0 ? [] : await findUnplaced(session, cluster, ids).catch(() => []);
  const withdrawn = new Map<string, Outcome>();
  await Promise.all(unplaced.map(async (vm) => withdrawn.set(vm.ID, await withdraw(session, vm))));
  return outcomes.map((outcome) => (outcome.status === 'accepted' ? (withdrawn.get(outcome.id) ?? outcome) : outcome));
}

/** The scheduler places a few VMs in each round and complains of the rest, so VMs count as unplaced only once it stops making progress. */
async function findUnplaced(session: OpenNebulaSession, cluster: Cluster, ids: ReadonlySet<string>): Promise<Vm[]> {
  const mostIdlePolls = session.settings.scheduling_timeout / traits.pollMs;
  for (let idlePolls = 0, before = Infinity; ; idlePolls++) {
    const pending = (await listVms(session, cluster)).filter(({ STATE }) => STATE === vmStates.pending);
    const waiting = pending.filter(({ ID }) => ids.has(ID));
    if (waiting.length === 0) return [];
    if (pending.length < before) idlePolls = 0;
    before = pending.length;
    if (idlePolls >= mostIdlePolls) return waiting.filter((vm) => reasonOf(vm) !== null);
    await session.clock.sleep(traits.pollMs);
  }
}

async function withdraw(session: OpenNebulaSession, vm: Vm): Promise<Outcome> {
  try {
    await session.change('one.vm.action', 'terminate-hard', Number(vm.ID));
  } catch {
    return { status: 'accepted', id: vm.ID };
  }
  const wait = formatDuration(session.settings.scheduling_timeout);
  return reject('capacity', `OpenNebula found no host for it in ${wait}: ${reasonOf(vm)}`);
}
