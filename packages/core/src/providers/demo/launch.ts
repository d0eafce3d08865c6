import { createHash } from 'node:crypto';
import { parseCidr } from '../../base/cidr.ts';
import { type CloudErrorKind, MusterError } from '../../base/errors.ts';
import { addressInUse } from '../../cloud/addresses.ts';
import { cloudTagsOf } from '../../cloud/cloud-tags.ts';
import type { Batch, Outcome } from '../../cloud/contract.ts';
import type { Cluster } from '../../model/cluster.ts';
import { nodeName } from '../../model/names.ts';
import { marketsOf } from '../../model/placement.ts';
import type { Kind, Room } from './capacity.ts';
import { freeSlots, reservedAddresses, stateOf, transitionTo } from './machines.ts';
import type { DemoSettings } from './settings.ts';
import type { DemoCluster, DemoMachine } from './state.ts';
import { homeOf, requireOpen, reservationZoneOf } from './zoning.ts';

/** A cluster's machines after a call, and what the caller is told. */
export interface CallResult {
  machines: DemoMachine[];
  outcomes: Outcome[];
}

interface Conditions {
  cloud: string;
  settings: DemoSettings;
  now: number;
  room: Room;
}

export const rejected = (kind: CloudErrorKind, message: string): Outcome => ({
  status: 'rejected',
  fault: { kind, message },
});

/** Makes as much of a batch as there is room for. A token that comes again makes nothing. */
export function admit(
  cluster: Cluster,
  batch: Batch,
  stored: DemoCluster | null,
  { cloud, settings, now, room }: Conditions,
): CallResult {
  if (stored?.network.goal !== 'ready') throw new MusterError('invalid', 'The cluster has no network.');
  const { token, pool, numbers, own } = batch;
  const repeated = stored.machines.filter((machine) => machine.token === token);
  const kind = kindOf(cluster, batch);
  const isElsewhere = kind.market === 'reserved' && kind.zone !== reservationZoneOf(cluster, pool);
  const { left, shortage } = isElsewhere
    ? { left: 0, shortage: `has no ${kind.reservation} in ${kind.zone}.` }
    : room(kind);
  const granted = repeated.length > 0 ? [] : numbers.slice(0, settings.drop_launches ? Infinity : left);
  const fixed =
    own?.ip === undefined ? null : (parseCidr(`${own.ip}/32`)?.first ?? 0) - stored.firstAddress - reservedAddresses;
  const holder = stored.machines.find((machine) => machine.slot === fixed && stateOf(machine, now) !== 'gone');
  if (holder && granted.length > 0) throw addressInUse(own?.ip ?? '', holder.id);
  const slots = fixed === null ? freeSlots(stored.machines, granted.length, now) : [fixed];
  const ofPool = cluster.template.pools.find(({ name }) => name === pool)?.tags;
  const tags = { ...cloudTagsOf(cluster.cloud), ...(own?.tags ?? ofPool) };
  const made = granted.map((number, index): DemoMachine => {
    const id = `sim-${createHash('sha1').update(`${token} ${number}`).digest('hex').slice(0, 12)}`;
    const goal = settings.fail_nodes.includes(nodeName(pool, number)) ? 'failed' : 'running';
    return {
      id,
      pool,
      number,
      ...kind,
      token,
      slot: slots[index] ?? 0,
      createdAt: now,
      starts: 0,
      image: cluster.resolution.pools.find(({ name }) => name === pool)?.image,
      alias: own?.name,
      ...(Object.keys(tags).length > 0 && { tags }),
      ...transitionTo(settings, index < left ? goal : 'gone', id, now),
      ...(index >= left && { dropped: `${cloud} ${shortage}` }),
    };
  });
  const ids = new Map([...repeated, ...made].map(({ number, id }) => [number, id]));
  const soldOut = rejected('capacity', `${cloud} ${shortage}`);
  const outcomes = numbers.map((number): Outcome => {
    const id = ids.get(number);
    return id === undefined ? soldOut : { status: 'accepted', id };
  });
  return { machines: [...stored.machines, ...made], outcomes };
}

function kindOf(cluster: Cluster, { pool: name, type, zone = homeOf(cluster, name), market: asked }: Batch): Kind {
  const pool = cluster.template.pools.find((candidate) => candidate.name === name);
  const markets = pool ? marketsOf(pool) : [];
  if (asked && !markets.includes(asked)) throw new MusterError('invalid', `${name} takes no ${asked} machines.`);
  requireOpen(cluster, name, zone);
  const market = asked ?? markets[0] ?? 'on-demand';
  return { type, zone, market, ...(market === 'reserved' && { reservation: pool?.reservation }) };
}
