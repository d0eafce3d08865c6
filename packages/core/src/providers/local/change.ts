import { rmSync } from 'node:fs';
import type { Outcome } from '../../cloud/contract.ts';
import { goals, type MachineAction, type MachineChange, outcomeIfGone } from '../../cloud/outcomes.ts';
import { rejectUnlessOwned } from '../../cloud/ownership.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { LocalHost } from './host.ts';
import { keyOf, ownMachine } from './machines.ts';
import { outcomeOf } from './outcome.ts';
import type { LocalMachine } from './records.ts';
import { start } from './start.ts';
import { cutPower, powerOff, reboot } from './stop.ts';

/** Each returns a warning, if it has one. */
const actions: Record<
  MachineAction,
  (host: LocalHost, machine: LocalMachine, cluster: Cluster) => Promise<string | undefined | void>
> = {
  on: (host, { id }, cluster) => host.locked(async () => start(host, cluster, await ownMachine(host, cluster, id))),
  off: powerOff,
  reboot,
  remove,
};

/** Each change has ended by the time that it is accepted, since no daemon would see it through. */
export function changeMachines(host: LocalHost, { cluster, ids, action }: MachineChange): Promise<Outcome[]> {
  const change = async (id: string): Promise<Outcome> => {
    const machine = await host.machines.get(id);
    if (!machine) return outcomeIfGone(action, id);
    const rejection = rejectUnlessOwned(cluster, id, machine.clusterId);
    if (rejection) return rejection;
    const warning = await actions[action](host, machine, cluster);
    return { status: 'accepted', id, ...(typeof warning === 'string' && { warning }) };
  };
  return Promise.all(ids.map((id) => outcomeOf(host, goals[action], change(id))));
}

async function remove(host: LocalHost, machine: LocalMachine): Promise<string | undefined> {
  // Otherwise its volumes would lack what the guest has not written yet.
  const hasVolumes = (await host.volumes.getMany()).some(({ attachment }) => attachment?.machineId === machine.id);
  const warning = hasVolumes ? await powerOff(host, machine) : undefined;
  await host.locked(() => discard(host, machine));
  return warning;
}

/** The caller holds the cloud's lock. The record goes first, since a machine that is listed must have its disk. */
export async function discard(host: LocalHost, machine: LocalMachine): Promise<void> {
  await cutPower(host, machine);
  await host.machines.delete(machine.id);
  rmSync(host.path(keyOf(machine)), { recursive: true, force: true });
}
