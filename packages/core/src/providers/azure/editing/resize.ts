import { list as listDisks } from '@azure/arm-compute/api/disks';
import { deallocate, update } from '@azure/arm-compute/api/virtualMachines';
import type { VirtualMachine } from '@azure/arm-compute/models/compute';
import type { Disk } from '@azure/arm-compute/models/computeDisk';
import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { Findings } from '../../../cloud/findings.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { GenericSizes, usagesFor } from '../generic-sizes.ts';
import { isSame, keyOf, placeOf } from '../ids.ts';
import { boots, faultOfImage } from '../image-fit.ts';
import { findImage } from '../images.ts';
import { checkSizes, hasTrustedLaunch, listOfferings, type Offering } from '../offerings.ts';
import { complete } from '../operations.ts';
import { collect } from '../pages.ts';
import { groupOfVm } from '../placement/reservations.ts';
import type { AzureSession } from '../session.ts';
import { vmStatusOf } from '../states.ts';
import { type AzureJob, settledVm } from '../wait.ts';
import { listNodes, requireNode } from './nodes.ts';

interface ResizeRequest {
  pool: string;
  size: string;
  ids: readonly string[];
}

export async function typeFor(
  session: AzureSession,
  cluster: Cluster,
  { pool: name, size, ids }: ResizeRequest,
): Promise<string> {
  const pool = cluster.template.pools.find((it) => it.name === name);
  const reference = cluster.resolution.pools.find((it) => it.name === name)?.image;
  if (!pool || !reference) throw new MusterError('invalid', `${cluster.name} has no pool named ${name} on Azure.`);
  const [offerings, vms, usages] = await Promise.all([
    listOfferings(session),
    listNodes(session, cluster, ids),
    usagesFor(session, [size]),
  ]);
  const architecture = offerings.find((it) => isSame(it.name, size))?.architecture ?? 'x64';
  const [disks, image] = await Promise.all([
    vms.length === 0 ? [] : collect(listDisks(session.arm)),
    // A rebuild would give this size the pool's image.
    findImage(session, reference, architecture),
  ]);
  const obstacleTo = (wanted: Offering): string | undefined => {
    for (const vm of vms) {
      const present = offerings.find((it) => isSame(it.name, vm.hardwareProfile?.vmSize));
      const own = disks.filter(({ managedBy }) => isSame(managedBy, vm.id));
      const [obstacle] = obstacles(vm, own, present, wanted);
      if (obstacle) return `${printable(vm.name ?? '')} cannot become a ${wanted.name} in place, since ${obstacle}`;
    }
    return undefined;
  };
  const fits = (type: Offering): boolean => !obstacleTo(type) && (!image || boots(image, type));
  const type = new GenericSizes(offerings, usages, cluster).typeFor({ ...pool, count: ids.length }, size, fits);

  const findings: Findings = { faults: [], notes: [] };
  const [wanted] = checkSizes({ ...pool, sizes: [type] }, offerings, session.settings.location, findings);
  if (!wanted || findings.faults.length > 0) throw new MusterError('invalid', findings.faults.join('\n'));
  const fault = obstacleTo(wanted) ?? (image && faultOfImage(image, [wanted]));
  if (fault) throw new MusterError('invalid', fault);
  return wanted.name;
}

function* obstacles(
  vm: VirtualMachine,
  disks: Disk[],
  present: Offering | undefined,
  wanted: Offering,
): Iterable<string> {
  const rebuild = 'That needs a rebuild: edit the pool, run `muster up --update`, then `muster rebuild`.';
  const { osDisk, dataDisks = [], diskControllerType = 'SCSI' } = vm.storageProfile ?? {};
  const offers = (capability: string, value: string, usual: string): boolean =>
    (wanted.capability(capability) ?? usual).split(',').some((it) => isSame(it.trim(), value));
  const hasTempDisk = (size: Offering): boolean => Number(size.capability('MaxResourceVolumeMB') ?? 0) > 0;
  const generation = disks.find(({ id }) => isSame(id, osDisk?.managedDisk?.id))?.hyperVGeneration;
  const most = Number(wanted.capability('MaxDataDiskCount') ?? Infinity);

  if (present && present.architecture !== wanted.architecture)
    yield `its disk is for ${present.architecture}. ${rebuild}`;
  if (groupOfVm(vm) !== undefined && present !== wanted)
    yield `it uses capacity that is reserved for its size. ${rebuild}`;
  if (generation && !offers('HyperVGenerations', generation, generation))
    yield `it is of generation ${generation}. ${rebuild}`;
  if (!offers('DiskControllerTypes', diskControllerType, 'SCSI'))
    yield `its disks are on ${diskControllerType}, which that size lacks. ${rebuild}`;
  if (present && isSame(osDisk?.osType, 'Windows') && hasTempDisk(present) !== hasTempDisk(wanted))
    yield `Windows cannot gain or lose a temporary disk. ${rebuild}`;
  if (isSame(vm.securityProfile?.securityType, 'TrustedLaunch') && !hasTrustedLaunch(wanted))
    yield `it has Trusted Launch, which that size lacks. ${rebuild}`;
  if (dataDisks.length > most)
    yield `it has ${dataDisks.length} volumes, and that size allows at most ${most}. Detach some.`;
  if (!offers('PremiumIO', 'True', 'True') && disks.some(({ sku }) => keyOf(sku?.name).startsWith('premium')))
    yield 'it has a premium disk, which that size cannot use. Choose another size.';
}

export async function resize(job: AzureJob, cluster: Cluster, id: string, type: string): Promise<void> {
  const { session, signal } = job;
  const [group, name] = placeOf(id);
  await requireNode(session, cluster, id);
  const vm = await settledVm(job, id);
  if (!vm) throw new MusterError('conflict', `${name} has been deleted. Replace it with \`muster up\`.`);
  const former = vm.hardwareProfile?.vmSize;
  if (isSame(former, type)) return;
  const { power } = vmStatusOf(vm, vm.instanceView);
  // Azure would restart one that is still on its host.
  if (power === 'stopped') await complete(session, (options) => deallocate(session.arm, group, name, options), signal);
  else if (power !== 'deallocated')
    throw new MusterError('conflict', `${name} is not stopped. Power it off, then try again.`);

  const become = (vmSize: string | undefined): Promise<unknown> =>
    complete(session, (options) => update(session.arm, group, name, { hardwareProfile: { vmSize } }, options), signal);
  try {
    await become(type);
  } catch (error) {
    // After a failed operation, a VM shows the size that it did not get.
    if (isSame((await settledVm(job, id))?.hardwareProfile?.vmSize, type)) await become(former);
    throw error;
  }
}
