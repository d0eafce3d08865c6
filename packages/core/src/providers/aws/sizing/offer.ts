import type { InstanceTypeInfo } from '@aws-sdk/client-ec2';
import type { Caveat, SizeOffer } from '../../../cloud/sizing.ts';
import { architectures } from '../image-names.ts';
import { shapeOf } from '../offerings.ts';

/** Undefined for a Mac, which needs a Dedicated Host, and for a type that is sold only as a Capacity Block. */
export function toOffer(info: InstanceTypeInfo, zones: string[]): SizeOffer | undefined {
  const { InstanceType: type, SupportedUsageClasses: markets = ['on-demand'], InstanceStorageInfo: storage } = info;
  const architecture = architectures.find((name) => info.ProcessorInfo?.SupportedArchitectures?.includes(name));
  const { cpus, memoryMb, gpus: count = 0 } = shapeOf(info);
  if (!type || !architecture || !cpus || !memoryMb || !markets.includes('on-demand')) return undefined;
  const gpu = info.GpuInfo?.Gpus?.[0];
  return {
    type,
    cpus,
    memoryMb,
    gpus: gpu
      ? {
          count: Math.max(1, count),
          vendor: gpu.Manufacturer?.toLowerCase() ?? null,
          model: gpu.Name ?? null,
          memoryMb: gpu.MemoryInfo?.SizeInMiB ?? null,
        }
      : null,
    architecture,
    localNvmeGb: storage?.NvmeSupport === 'unsupported' ? 0 : (storage?.TotalSizeInGB ?? 0),
    fabric: info.NetworkInfo?.EfaSupported ?? false,
    spot: markets.includes('spot'),
    zones,
    caveat: caveatOf(info),
    room: null,
  };
}

function caveatOf(info: InstanceTypeInfo): Caveat | null {
  const gpu = info.GpuInfo?.Gpus?.[0];
  const accelerator = info.FpgaInfo ?? info.InferenceAcceleratorInfo ?? info.NeuronInfo ?? info.MediaAcceleratorInfo;
  const hasHardDisks = info.InstanceStorageInfo?.Disks?.some(({ Type }) => Type === 'hdd');
  // The API lists the accelerators of some of these families as GPUs, and of others not at all.
  const isAccelerated = /^(dl|f|inf|trn|vt)\d/.test(info.InstanceType ?? '');
  if (info.BareMetal || accelerator || hasHardDisks || isAccelerated) return 'specialized';
  if (gpu && (gpu.Count === 0 || (gpu.GpuPartitionSize ?? 1) < 1)) return 'partial-gpu';
  if (info.CurrentGeneration === false) return 'previous-generation';
  // A Flex type is promised 40% of its CPUs, and all of them only most of the time.
  return info.BurstablePerformanceSupported || info.InstanceType?.includes('-flex.') ? 'burstable' : null;
}
