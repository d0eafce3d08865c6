import type { Cluster } from '../../../model/cluster.ts';
import type { Volume } from '../../../model/volume.ts';
import { homeOf } from '../details.ts';
import { listMachines } from '../machines.ts';
import { listBindingZones } from '../offerings.ts';
import type { OpenStackSession } from '../session.ts';

/** Leaves each volume its zone only where that binds it. */
export async function withBindingZones(session: OpenStackSession, volumes: Volume[]): Promise<Volume[]> {
  const zones = volumes.length > 0 ? await listBindingZones(session) : [];
  return volumes.map((volume) => (zones.includes(volume.zone ?? '') ? volume : { ...volume, zone: null }));
}

/** For a pool that names no zone, the one that Nova has chosen for all its nodes so far. */
export async function zoneOf(session: OpenStackSession, cluster: Cluster, pool: string): Promise<string | null> {
  const zones = await listBindingZones(session);
  if (zones.length === 0) return null;
  const named = homeOf(cluster, pool);
  const machines = named ? [] : await listMachines(session, cluster);
  const [zone, second] = named ? [named] : new Set(machines.flatMap((it) => (it.pool === pool && it.zone) || []));
  return zone !== undefined && second === undefined && zones.includes(zone) ? zone : null;
}
