import type { Clock } from '../../../base/clock.ts';
import { MusterError } from '../../../base/errors.ts';
import { addressInUse, requireInSubnet } from '../../../cloud/addresses.ts';
import type { Provider } from '../../../cloud/contract.ts';
import type { Editing } from '../../../cloud/editing.ts';
import { recoveryMetadataOf } from '../../../model/recovery-metadata.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { withTagEdits } from '../../../model/tags.ts';
import type { Room } from '../capacity.ts';
import { describeMachines, poolsOf, reservedAddresses, stateOf, subnetOf, typeOf } from '../machines.ts';
import type { DemoMachine, DemoState } from '../state.ts';

export interface Simulation {
  provider: Pick<Provider, 'identify' | 'resolve'>;
  cloudState: DemoState;
  clock: Clock;
  room: () => Promise<Room>;
}

export function openEditing({ provider, cloudState, clock, room }: Simulation): Editing {
  const alter = async (
    cluster: Cluster,
    id: string,
    edit: (machine: DemoMachine, room: Room) => DemoMachine,
  ): Promise<void> => {
    await provider.identify();
    await cloudState.change(cluster.id, async (stored) => {
      const machine = stored?.machines.find((candidate) => candidate.id === id && candidate.goal !== 'gone');
      if (!stored || !machine) throw new MusterError('invalid', `${id} is not a node of ${cluster.name}.`);
      const edited = edit(machine, await room());
      return { ...stored, machines: stored.machines.map((other) => (other === machine ? edited : other)) };
    });
  };
  return {
    async checkAddress(cluster, _, address) {
      requireInSubnet(address, subnetOf(cluster.template), reservedAddresses);
      const machines = (await cloudState.clusters(cluster.id)).flatMap(([id, stored]) =>
        describeMachines(id, stored, clock.now()),
      );
      const holder = machines.find(({ privateIp }) => privateIp === address);
      if (holder) throw addressInUse(address, holder.id);
    },
    typeFor: async (_, __, size) => typeOf(size),
    resize: (cluster, id, type) =>
      alter(cluster, id, (machine, roomFor) => {
        if (machine.type === type) return machine;
        if (stateOf(machine, clock.now()) !== 'stopped')
          throw new MusterError('conflict', 'The machine is not stopped.');
        if (roomFor({ ...machine, type }, machine.id).left === 0)
          throw new MusterError('capacity', `There is no more ${type} (a simulated limit).`);
        return { ...machine, type };
      }),
    async tagsOf(cluster, ids) {
      const meant = new Set(ids);
      const machines = (await cloudState.clusters(cluster.id)).flatMap(([, stored]) => stored.machines);
      return new Map(machines.filter(({ id }) => meant.has(id)).map(({ id, tags = {} }) => [id, tags]));
    },
    relabel: (cluster, id, { name, tags }) =>
      alter(cluster, id, (machine) => ({
        ...machine,
        alias: name ?? machine.alias,
        tags: withTagEdits(machine.tags ?? {}, tags),
      })),
    async revise({ resolution: { details } }, template) {
      const { resolution, notes } = await provider.resolve(template);
      return { resolution: { ...resolution, details }, notes };
    },
    async update(cluster) {
      await provider.identify();
      await cloudState.change(cluster.id, (stored) => {
        if (!stored) throw new MusterError('invalid', 'The cluster has no network.');
        return { ...stored, blueprint: recoveryMetadataOf(cluster), pools: poolsOf(cluster.template) };
      });
    },
  };
}
