import { inSubscription, route } from './route.ts';
import { ok, same } from './wire.ts';
import { locations, type World } from './world.ts';

const series = (name: string, family: string, gbPerCore: number, counts = [2, 4, 8, 16, 32, 64]) =>
  counts.map((cores) => ({
    name: `Standard_${name.replace('#', String(cores))}`,
    family: `standard${family}Family`,
    cores,
    memoryGb: cores * gbPerCore,
    architecture: name.includes('#p') ? 'Arm64' : 'x64',
    mostDisks: Math.min(32, cores * 2),
    hasTempDisk: !/_v[456]$|^B.*_v2$/.test(name),
    hasTrustedLaunch: family !== 'DPSv5',
    isAccelerated: family !== 'BS',
    hasRdma: /#[a-z]*r/.test(name),
    hasPremiumDisks: /#[a-z]*s|^DS|^HB/.test(name),
  }));

const sizes = [
  ...series('B#s', 'BS', 2, [1, 2]),
  ...series('B#ms', 'BS', 4, [2, 4, 8]),
  ...series('B#s_v2', 'Bsv2', 4),
  ...series('B#as_v2', 'Basv2', 4),
  ...series('B#als_v2', 'Basv2', 2, [2, 4]),
  ...series('B#ls_v2', 'Bsv2', 2, [2, 4]),
  ...series('DS3_v2', 'DSv2', 3.5, [4]),
  ...series('DS1_v2', 'DSv2', 3.5, [1]),
  ...series('D#_v5', 'Dv5', 4),
  ...[3, 4, 5, 6].flatMap((version) => series(`D#s_v${version}`, `DSv${version}`, 4)),
  ...series('D#as_v5', 'DASv5', 4),
  ...series('D#ps_v5', 'DPSv5', 4),
  ...series('E#s_v5', 'ESv5', 8),
  ...series('F#s_v2', 'FSv2', 2),
  ...series('NC#as_T4_v3', 'NCASv3_T4', 7, [4, 8]),
  ...series('HB#rs_v3', 'HBv3', 4, [120]),
];

export const families = [...new Set(sizes.map(({ family }) => family))];
export const sizeNamed = (name?: string) => sizes.find((size) => same(size.name, name));
export const zonesIn = (location?: string) => (location === 'ukwest' ? [] : ['1', '2', '3']);

function skuOf(world: World, size: (typeof sizes)[number], location: string) {
  const {
    restrictedSizes,
    restrictedZones: { [size.name]: zones },
  } = world.faults.subscription;
  const capabilities = {
    vCPUs: size.cores,
    MemoryGB: size.memoryGb,
    CpuArchitectureType: size.architecture,
    HyperVGenerations: size.architecture === 'x64' ? 'V1,V2' : 'V2',
    MaxDataDiskCount: size.mostDisks,
    MaxResourceVolumeMB: size.hasTempDisk ? size.cores * 8192 : 0,
    DiskControllerTypes: size.name.endsWith('_v6') ? 'NVMe' : 'SCSI',
    PremiumIO: size.hasPremiumDisks ? 'True' : 'False',
    AcceleratedNetworkingEnabled: size.isAccelerated ? 'True' : 'False',
    RdmaEnabled: size.hasRdma ? 'True' : 'False',
    ...(!size.hasTrustedLaunch && { TrustedLaunchDisabled: 'True' }),
    LowPriorityCapable: size.family === 'standardBSFamily' ? 'False' : 'True',
  };
  return {
    resourceType: 'virtualMachines',
    name: size.name,
    tier: 'Standard',
    size: size.name.replace('Standard_', ''),
    family: size.family,
    locations: [location],
    locationInfo: [{ location, zones: zonesIn(location) }],
    capabilities: Object.entries(capabilities).map(([name, value]) => ({ name, value: String(value) })),
    restrictions: [
      ...(restrictedSizes.includes(size.name) ? [{ type: 'Location' }] : []),
      ...(zones ? [{ type: 'Zone', restrictionInfo: { locations: [location], zones } }] : []),
    ].map((it) => ({ ...it, values: [location], reasonCode: 'NotAvailableForSubscription' })),
  };
}

const compute = `${inSubscription}/providers/Microsoft.Compute`;

export const sizeRoutes = [
  route('ResourceSkus_List', `GET ${compute}/skus`, (world, { url }) => {
    const wanted = /^location eq '(.*)'$/.exec(url.searchParams.get('$filter') ?? '')?.[1];
    const regions = locations.filter((location) => !wanted || same(location, wanted));
    return ok({ value: regions.flatMap((location) => sizes.map((size) => skuOf(world, size, location))) });
  }),
];
