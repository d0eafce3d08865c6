import { formatAddress } from '../../base/cidr.ts';
import { dayMs } from '../../base/clock.ts';
import type { Machine, MachineState } from '../../model/inventory.ts';
import { genericSizes, type Template } from '../../model/template.ts';
import type { DemoSettings } from './settings.ts';
import type { DemoCluster, DemoMachine } from './state.ts';

export const reservedAddresses = 4;

/** Those of `zones: any`. A pool may name any other. */
export const usualZones = ['sim-1a', 'sim-1b', 'sim-1c'] as const;

export function subnetOf({ network }: Template): string {
  return network.kind === 'own' ? network.subnet : '172.31.0.0/16';
}

export function poolsOf({ pools }: Template): DemoCluster['pools'] {
  return pools.map(({ name, publicIp, zone }) => ({ name, publicIp, zone: zone ?? usualZones[0] }));
}

export function typeOf(size: string): string {
  return genericSizes.some((generic) => generic === size) ? `sim.${size}` : size;
}

const onTheWay: Record<DemoMachine['goal'], MachineState> = {
  running: 'pending',
  failed: 'pending',
  stopped: 'stopping',
  gone: 'deleting',
};

export function stateOf(machine: DemoMachine, now: number): MachineState {
  return now >= machine.at ? machine.goal : onTheWay[machine.goal];
}

export function describeMachines(clusterId: string, stored: DemoCluster, now: number): Machine[] {
  const pools = new Map(stored.pools.map((pool) => [pool.name, pool]));
  return stored.machines.map((machine) => {
    const { id, pool, number, type, createdAt, slot, starts } = machine;
    const state = stateOf(machine, now);
    return {
      id,
      clusterId,
      clusterName: stored.name,
      alias: machine.alias,
      pool,
      number,
      state,
      reason: state === 'failed' ? 'It did not boot (a simulated fault).' : null,
      ...(machine.dropped && { reason: machine.dropped, reasonKind: 'capacity' as const }),
      type,
      image: machine.image,
      zone: machine.zone ?? pools.get(pool)?.zone ?? null,
      market: machine.market,
      privateIp: state === 'gone' ? null : formatAddress(stored.firstAddress + reservedAddresses + slot),
      // From a range that is kept for documentation, and new at each start as in a real cloud.
      publicIp:
        (stored.gateway?.machineId === id && state !== 'gone' ? stored.gateway.address : null) ??
        (state === 'running' && pools.get(pool)?.publicIp ? `203.0.113.${((scatter(id) + starts) % 254) + 1}` : null),
      createdAt,
      labelled: true,
    };
  });
}

/** A number from 0 to 999 that is always the same for one text, so that machines differ but runs do not. */
export function scatter(text: string): number {
  let hash = 7;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x9e3779b1) >>> 0;
  return (hash >>> 8) % 1000;
}

/** How long a machine takes to reach a goal at speed 1. */
function delayOf(goal: DemoMachine['goal'], id: string): number {
  return goal === 'running' || goal === 'failed' ? 1500 + scatter(id) * 2.5 : 800 + scatter(id) * 1.2;
}

export function transitionTo(
  { fail, speed }: DemoSettings,
  goal: DemoMachine['goal'],
  id: string,
  now: number,
): Pick<DemoMachine, 'goal' | 'at'> {
  if (goal === 'running' && fail === 'boot') return { goal, at: Number.MAX_SAFE_INTEGER };
  return { goal, at: Math.round(now + delayOf(goal, id) / speed) };
}

/** The lowest places in the subnet that no machine has. */
export function freeSlots(machines: readonly DemoMachine[], count: number, now: number): number[] {
  const used = new Set(machines.filter((machine) => stateOf(machine, now) !== 'gone').map((machine) => machine.slot));
  const slots: number[] = [];
  for (let slot = 0; slots.length < count; slot++) if (!used.has(slot)) slots.push(slot);
  return slots;
}

/** Load for benchmarks: shows machines of over a day's age stopping and starting, `rate` changes a second in all. */
export function churned(machines: Machine[], rate: number, now: number): Machine[] {
  const churning = machines.filter((machine) => machine.state === 'running' && now - machine.createdAt > dayMs);
  const cycleMs = (4000 * churning.length) / rate;
  for (const machine of churning) {
    const phase = (now / cycleMs + scatter(machine.id) / 1000) % 1;
    machine.state = phase < 0.7 ? 'running' : phase < 0.8 ? 'stopping' : phase < 0.9 ? 'stopped' : 'pending';
  }
  return machines;
}
