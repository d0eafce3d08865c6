import type { Cluster } from '../../../model/cluster.ts';
import { MusterError } from '../../../model/errors.ts';
import { printable } from '../../../model/wording.ts';
import { readVmTemplate } from '../catalogue.ts';
import { detailsOf } from '../details.ts';
import { requireOwnVm, typeOfVm } from '../machines.ts';
import type { Session } from '../session.ts';
import { readPoolSettings } from '../settings.ts';
import { capacityOf, faultOfSize, fromTemplate, typeOf } from '../sizes.ts';
import { meaningOf, vmStates } from '../states.ts';
import { writeTemplate } from '../xml.ts';

/** What `size: template` came to in a pool that has it. */
function templateType({ template, resolution }: Cluster, pool: string): string | undefined {
  const index = template.pools.find(({ name }) => name === pool)?.sizes.indexOf(fromTemplate) ?? -1;
  return resolution.pools.find(({ name }) => name === pool)?.types[index];
}

export function typeFor(cluster: Cluster, pool: string, size: string): string {
  const capacity = capacityOf(size === fromTemplate ? (templateType(cluster, pool) ?? size) : size);
  if (!capacity) throw new MusterError('invalid', printable(faultOfSize(size)));
  return typeOf(capacity);
}

/** It is done in OpenNebula's database, all at once or not at all. */
export async function resize(session: Session, cluster: Cluster, id: string, type: string): Promise<void> {
  const vm = await requireOwnVm(session, cluster, id);
  if (typeOfVm(vm) === type) return;
  const capacity = capacityOf(type);
  if (!capacity) throw new MusterError('invalid', printable(faultOfSize(type)));
  if (vm.STATE !== vmStates.poweroff && vm.STATE !== vmStates.undeployed)
    throw new MusterError(
      'conflict',
      `VM ${id} is ${meaningOf(vm).word}, and is resized only when it is powered off or undeployed. Start it, and try again.`,
    );
  const request = writeTemplate({
    CPU: String((await shareOf(session, cluster, vm.USER_TEMPLATE.MUSTER_POOL ?? '', type)) ?? capacity.cpus),
    VCPU: String(capacity.cpus),
    MEMORY: String(capacity.memoryMb),
  });
  const withinHostsRoom = true;
  await session.change('one.vm.resize', Number(id), request, withinHostsRoom);
}

/** The share of a host that a new node of this type would have, unless it is one CPU for each. */
async function shareOf(
  session: Session,
  cluster: Cluster,
  name: string,
  type: string,
): Promise<number | string | undefined> {
  const pool = cluster.template.pools.find((other) => other.name === name);
  const share = pool && readPoolSettings(pool).cpu;
  const base = detailsOf(cluster).pools.find((source) => source.pool === name)?.template;
  if (share !== undefined || !base || type !== templateType(cluster, name)) return share;
  return (await readVmTemplate(session, base)).TEMPLATE.CPU;
}
