import * as z from 'zod';
import type { NamedResource } from '../../cloud/find-one.ts';
import { listAll } from './pages.ts';
import type { OpenStackSession } from './session.ts';

const zoneSchema = z.object({ zoneName: z.string(), zoneState: z.object({ available: z.boolean() }).optional() });
const zonesSchema = z.object({ availabilityZoneInfo: z.array(zoneSchema) });
const namedSchema = z.object({ id: z.string(), name: z.string() });

/** Nova and Cinder each have zones of their own. */
export async function listZones(
  session: OpenStackSession,
  service: 'compute' | 'volume',
  { onlyAvailable = false } = {},
): Promise<string[]> {
  const { availabilityZoneInfo } = await session.get(service, '/os-availability-zone', zonesSchema);
  return availabilityZoneInfo
    .filter(({ zoneState }) => !onlyAvailable || zoneState?.available !== false)
    .map(({ zoneName }) => zoneName);
}

/** A zone binds a volume to nodes only if Cinder has several, and Nova has one of that name. */
export async function listBindingZones(session: OpenStackSession): Promise<string[]> {
  const ofVolumes = await listZones(session, 'volume');
  const ofServers = ofVolumes.length > 1 ? await listZones(session, 'compute') : [];
  return ofVolumes.filter((zone) => ofServers.includes(zone));
}

export function listVolumeTypes(session: OpenStackSession): Promise<NamedResource[]> {
  return listAll(session, { service: 'volume', path: '/types', key: 'volume_types' }, namedSchema);
}
