import * as z from 'zod';
import { unlessMissing } from '../../../cloud/http/errors.ts';
import type { OpenNebulaSession } from '../session.ts';
import { element, repeated, single, vectors } from '../xml.ts';

const holders = { VM: 'VM', VNET: 'reservation', VROUTER: 'virtual router' };

const rangeSchema = element({ IP: single, SIZE: single, LEASES: element({ LEASE: vectors }) });
const infoSchema = z.object({ VNET: element({ AR_POOL: element({ AR: repeated(rangeSchema) }) }) });

export interface VnetAddresses {
  /** Those of IPv4. */
  ranges: { first: string; size: number }[];
  /** OpenNebula leaves out those of VMs that the user may not see. */
  leases: { address: string | undefined; holder: string }[];
}

/** Empty if the virtual network is gone. */
export async function addressesOf(session: OpenNebulaSession, vnetId: string): Promise<VnetAddresses> {
  const ranges = (await unlessMissing(session.read(infoSchema, 'one.vn.info', Number(vnetId))))?.VNET.AR_POOL.AR ?? [];
  return {
    ranges: ranges.flatMap(({ IP, SIZE }) => (IP ? { first: IP, size: Number(SIZE) } : [])),
    leases: ranges
      .flatMap(({ LEASES }) => LEASES.LEASE)
      .flatMap((lease) =>
        Object.entries(holders).flatMap(([key, noun]) => {
          if (lease[key] === undefined) return [];
          return { address: lease.IP, holder: lease[key] === '-1' ? `a hold on ${lease.IP}` : `${noun} ${lease[key]}` };
        }),
      ),
  };
}
