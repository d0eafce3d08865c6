import * as z from 'zod';
import type { NamedResource } from '../../cloud/find-one.ts';
import { listAll } from './pages.ts';
import type { OpenStackSession } from './session.ts';

const zonesSchema = z.object({ availabilityZoneInfo: z.array(z.object({ zoneName: z.string() })) });
const namedSchema = z.object({ id: z.string(), name: z.string() });

/** Nova and Cinder each have zones of their own. */
export async function listZones(session: OpenStackSession, service: 'compute' | 'volume'): Promise<string[]> {
  const { availabilityZoneInfo } = await session.get(service, '/os-availability-zone', zonesSchema);
  return availabilityZoneInfo.map(({ zoneName }) => zoneName);
}

export function listVolumeTypes(session: OpenStackSession): Promise<NamedResource[]> {
  return listAll(session, { service: 'volume', path: '/types', key: 'volume_types' }, namedSchema);
}
