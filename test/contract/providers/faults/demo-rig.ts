import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { VirtualClock } from '../../../../packages/core/src/base/virtual-clock.ts';
import { nodeName } from '../../../../packages/core/src/model/names.ts';
import { stateOf, usualZones } from '../../../../packages/core/src/providers/demo/machines.ts';
import { type DemoMachine, DemoState } from '../../../../packages/core/src/providers/demo/state.ts';
import { recordsIn } from '../../../support/on-disk.ts';
import type { Lifetime } from '../../../support/sandbox.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import type { FaultRig } from './rig.ts';

export function demoRig(lifetime: Lifetime): FaultRig {
  const home = scratchFolder();
  lifetime.after(() => rmSync(home, { recursive: true }));
  mkdirSync(join(home, 'simulated'), { mode: 0o700 });
  const clock = new VirtualClock(Date.now());
  const world = new DemoState('sim', { home, clock });
  const [clusters, volumes, backups, filesystems] = ['', '/volumes', '/backups', '/filesystems'].map((kind) =>
    recordsIn(home, `simulated/sim${kind}`),
  );
  const types: FaultRig['types'] = ['first.type', 'second.type'];
  let switches: any = {};

  const live = () =>
    clusters
      .keys()
      .flatMap((clusterId) => clusters.get(clusterId).machines.map((machine) => ({ clusterId, ...machine })))
      .filter((machine) => stateOf(machine, clock.now()) !== 'gone');
  const put = (id: string, goal: DemoMachine['goal']) =>
    world.change(live().find((machine) => machine.id === id)!.clusterId, (holding) => ({
      ...holding!,
      machines: holding!.machines.map((machine) => (machine.id === id ? { ...machine, goal, at: 0 } : machine)),
    }));

  return {
    // At this speed every machine has got there by the second look, so that all runs of a command make the same calls.
    cloud: { name: 'sim', provider: 'demo', settings: { speed: 50 } },
    clock,
    types,
    env: {},
    // Its calls are writes to files, which only a process's death can cut short.
    killsProcesses: true,
    // The simulated cloud lives in the store, so two stores share an account by sharing that folder.
    connect(store) {
      mkdirSync(store, { mode: 0o700 });
      symlinkSync(join(home, 'simulated'), join(store, 'simulated'));
    },
    machines: async () =>
      live().map((machine) => ({
        id: machine.id,
        node: nodeName(machine.pool, machine.number),
        state: stateOf(machine, clock.now()),
        type: machine.type,
      })),
    leftovers: async () => [
      ...clusters.keys(),
      ...live().map(({ id }) => id),
      ...volumes.keys(),
      ...backups.keys(),
      ...filesystems.keys().map((key) => filesystems.get(key).id),
    ],
    filesystems: async () =>
      filesystems
        .keys()
        .map(filesystems.get)
        .map(({ id, zones }) => ({ id, mountTargets: zones.length })),
    volumes: async () =>
      volumes.keys().map((key) => {
        const { id, sizeGb, berth } = volumes.get(key)!;
        return { id, sizeGb, machineId: live().find((machine) => machine.id === berth?.machineId)?.id ?? null };
      }),

    addForeignMachine: () =>
      world.change(randomUUID(), () => ({
        network: { goal: 'ready', since: 0, at: 0 },
        firstAddress: 0,
        pools: [],
        machines: [aMachine('sim-foreign')],
      })),
    deleteMachine: (id) => put(id, 'gone'),
    stopMachine: (id) => put(id, 'stopped'),
    deleteNetwork: (clusterId) => world.change(clusterId, () => null),

    settings: () => switches,
    capCapacity: (more) => (switches = { capacity: more + live().filter(({ type }) => type === types[0]).length }),
    scarcity: {
      zones: [...usualZones],
      hasFabric: true,
      offer(zone, market, more) {
        const there = live().filter((machine) => machine.zone === zone && machine.market === market);
        switches = { capacities: { ...switches.capacities, [`${zone} ${market}`]: more + there.length } };
      },
    },
    stallLaunches: () => (switches = { fail: 'boot' }),
    async heal() {
      switches = {};
      for (const { id, at } of live()) if (at === Number.MAX_SAFE_INTEGER) await put(id, 'running');
    },
  };
}

function aMachine(id: string): DemoMachine {
  const kind = { pool: 'compute', number: 1, type: 'foreign.type' };
  return { id, ...kind, token: id, slot: 0, createdAt: 0, goal: 'running', at: 0, starts: 0 };
}
