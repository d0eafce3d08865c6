import { type Gpus, parseGpuName } from '../../../model/gpu.ts';
import type { NovaFlavor } from '../sizes.ts';

// Nova knows a GPU only as a PCI alias or a resource class, which each site names as it likes.

const nvidiaModel = /^(?:[abhklmptv]\d{1,4}[gs]?|g[bh]\d00|[rg]tx\w*)$/;
const amdModel = /^mi\d{2,3}[ax]?$/;

/** Undefined for a flavor that has none, as far as its extra specs tell. */
export function gpusOf({ name: flavor, specs }: NovaFlavor): { gpus: Gpus; isPartial: boolean } | undefined {
  const passed = specs['pci_passthrough:alias'];
  const aliases = (typeof passed === 'string' ? passed : '')
    .split(',')
    .map((alias) => alias.split(':'))
    .map(([name = '', count = '1']) => ({ name, count: Number(count) }));
  const classes = Object.entries(specs).flatMap(([key, count]) => {
    const name = /^resources[\w-]*:(?:CUSTOM_)?(.*)$/.exec(key)?.[1];
    return name === undefined ? [] : { name, count: Number(count) };
  });
  const device = [...aliases, ...classes].find(({ name, count }) => count > 0 && isGpu(name));
  if (!device) return undefined;
  const [own, ofFlavor] = [parseGpuName(device.name), parseGpuName(flavor)];
  // A flavor's name has words such as m1, so only those of a model with two digits or more count, and t4 and l4.
  const model = own.words.find(isModel) ?? ofFlavor.words.find((word) => isModel(word) && /\d\d|^[tl]4$/.test(word));
  const vendor = own.vendor ?? (model && (amdModel.test(model) ? 'amd' : 'nvidia'));
  return {
    gpus: {
      count: device.count,
      vendor: vendor ?? null,
      model: (model && own.words.includes(model) ? own.words.join(' ') : model)?.toUpperCase() ?? null,
      memoryMb: own.memoryGb === undefined ? null : own.memoryGb * 1024,
    },
    isPartial: /vgpu/i.test(device.name),
  };
}

function isModel(word: string): boolean {
  return nvidiaModel.test(word) || amdModel.test(word);
}

function isGpu(name: string): boolean {
  const { words, vendor } = parseGpuName(name);
  return /gpu/i.test(name) || vendor !== undefined || words.some(isModel);
}
