import * as z from 'zod';
import { unlessMissing } from '../http/errors.ts';
import type { Session } from './session.ts';

const addressSchema = z.object({ addr: z.string(), version: z.number(), 'OS-EXT-IPS:type': z.string().optional() });

export const serverSchema = z.object({
  id: z.string(),
  status: z.string(),
  created: z.coerce.date(),
  /** Absent from the outline that Nova gives of a server whose cell does not answer. */
  metadata: z.record(z.string(), z.string()).optional(),
  flavor: z.object({ original_name: z.string().optional() }).optional(),
  /** By network, in the order of the interfaces. */
  addresses: z.record(z.string(), z.array(addressSchema)).default({}),
  fault: z.object({ message: z.string() }).optional(),
  locked: z.boolean().optional(),
  'OS-EXT-STS:task_state': z.string().nullish(),
  'OS-EXT-AZ:availability_zone': z.string().nullish(),
});
export type Server = z.infer<typeof serverSchema>;

export function serverPath(id: string): string {
  return `/servers/${encodeURIComponent(id)}`;
}

export async function findServer(session: Session, id: string): Promise<Server | undefined> {
  return (await unlessMissing(session.get('compute', serverPath(id), z.object({ server: serverSchema }))))?.server;
}

const mostLooks = 60;

/** Looks at a server until it has got so far, or for about four minutes. Returns the last look. */
export async function watchServer(
  session: Session,
  id: string,
  hasArrived: (server: Server) => boolean,
): Promise<Server | undefined> {
  for (let looks = 1; ; looks++) {
    const server = await findServer(session, id);
    if (!server || hasArrived(server) || looks === mostLooks) return server;
    await session.clock.sleep(Math.min(5000, 250 * 2 ** looks));
  }
}
