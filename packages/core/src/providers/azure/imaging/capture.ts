import { get as getDisk } from '@azure/arm-compute/api/disks';
import { deallocate, generalize } from '@azure/arm-compute/api/virtualMachines';
import type { VirtualMachine } from '@azure/arm-compute/models/compute';
import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Image, NewImage } from '../../../model/image.ts';
import { requireNode } from '../editing/nodes.ts';
import { isSame, keyOf, placeOf } from '../ids.ts';
import { toPlan } from '../images.ts';
import { listOfferings } from '../offerings.ts';
import { complete } from '../operations.ts';
import type { AzureSession } from '../session.ts';
import { vmStatusOf } from '../states.ts';
import { type AzureJob, settledVm } from '../wait.ts';
import { type BootRequirements, define, ensureGallery, isPublished, publish, untilListed } from './gallery.ts';
import { mostImageGb } from './vhd.ts';

export async function capture(job: AzureJob, cluster: Cluster, machineId: string, image: NewImage): Promise<Image> {
  if (await isPublished(job, image)) return untilListed(job, image);
  const { session, signal } = job;
  const place = placeOf(machineId);
  await requireNode(session, cluster, machineId);
  const vm = await settledVm(job, machineId);
  const power = vm && vmStatusOf(vm, vm.instanceView).power;
  if (!vm || (power !== 'stopped' && power !== 'deallocated'))
    throw new MusterError('conflict', `${place[1]} is not stopped. Power it off, then try again.`);
  const [obstacle] = obstacles(vm);
  if (obstacle) throw new MusterError('invalid', `${place[1]} cannot become an image, since ${printable(obstacle)}`);

  // All that may be refused comes first, since a generalized VM can never start again.
  const needs = await needsOf(session, vm);
  await ensureGallery(job, image);
  await define(job, image, needs);
  if (power === 'stopped') await complete(session, (options) => deallocate(session.arm, ...place, options), signal);
  if (!vm.instanceView?.statuses?.some(({ code }) => isSame(code, 'OSState/generalized')))
    await generalize(session.arm, ...place);
  await publish(job, image, { source: { virtualMachineId: vm.id } });
  return untilListed(job, image);
}

function* obstacles({ storageProfile, securityProfile }: VirtualMachine): Iterable<string> {
  const { osDisk, dataDisks = [] } = storageProfile ?? {};
  if (isSame(osDisk?.osType, 'Windows')) yield 'Windows needs Sysprep, which Muster does not run. Use a Linux image.';
  if (keyOf(securityProfile?.securityType).startsWith('confidential'))
    yield 'it is a confidential VM. Build on an ordinary size.';
  if (dataDisks.length > 0) yield 'its volumes would be copied too. Detach them.';
  if ((osDisk?.diskSizeGB ?? 0) > mostImageGb)
    yield `a gallery takes at most ${mostImageGb} GB. Build on a smaller disk.`;
}

async function needsOf(session: AzureSession, vm: VirtualMachine): Promise<BootRequirements> {
  const { storageProfile, securityProfile, hardwareProfile, plan } = vm;
  const [disk, offerings] = await Promise.all([
    getDisk(session.arm, ...placeOf(storageProfile?.osDisk?.managedDisk?.id)),
    listOfferings(session),
  ]);
  const size = offerings.find(({ name }) => isSame(name, hardwareProfile?.vmSize));
  const isArm = isSame(disk.supportedCapabilities?.architecture ?? size?.architecture, 'arm64');
  const isTrusted = isSame(securityProfile?.securityType, 'TrustedLaunch');
  const isOnNvme = isSame(storageProfile?.diskControllerType, 'NVMe');
  return {
    hyperVGeneration: disk.hyperVGeneration ?? vm.instanceView?.hyperVGeneration ?? 'V1',
    architecture: isArm ? 'Arm64' : 'x64',
    purchasePlan: toPlan(plan) ?? undefined,
    features: [
      ...(isTrusted ? [{ name: 'SecurityType', value: 'TrustedLaunch' }] : []),
      ...(isOnNvme ? [{ name: 'DiskControllerTypes', value: 'SCSI, NVMe' }] : []),
    ],
  };
}
