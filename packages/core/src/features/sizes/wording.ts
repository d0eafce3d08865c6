import { nearest } from '../../base/suggest.ts';
import { listed, plural, printable } from '../../base/wording.ts';
import { type Caveat, meets, type SizeOffer } from '../../cloud/sizing.ts';
import { parseGpuName } from '../../model/gpu.ts';
import { type SizeWish, wantsGpu } from '../../model/size-wish.ts';

export const caveatWords: Record<Caveat, string> = {
  burstable: 'burstable',
  'previous-generation': 'old',
  'partial-gpu': 'part GPU',
  specialized: 'special',
};

export function inGb(memoryMb: number): number {
  return Number((memoryMb / 1024).toFixed(2));
}

/** What comes closest, for a wish that none of these meets. */
export function whyNoMatch(offers: readonly SizeOffer[], wish: SizeWish): string {
  const { gpu, arch } = wish;
  if (offers.length === 0) return 'No type is on offer.';
  const models = [...new Set(offers.flatMap((offer) => offer.gpus?.model ?? []))].toSorted();
  const name = parseGpuName(gpu ?? 'any');
  const withModel = offers.filter((offer) => !wantsGpu(wish) || meets(offer, { gpu, gpus: 1 }));
  if (withModel.length === 0) {
    if (!offers.some((offer) => offer.gpus)) return 'None has a GPU.';
    if (models.length === 0) return 'No model of GPU is named. Ask for `any`.';
    const meant = nearest(name.words.join(' ').toUpperCase(), models);
    const memories = offers.flatMap((offer) =>
      meets(offer, { gpu: name.words.join(' ') }) ? (offer.gpus?.memoryMb ?? []) : [],
    );
    if (name.memoryGb !== undefined && memories.length > 0)
      return `That GPU has at most ${Math.round(Math.max(...memories) / 1024)} GB.`;
    return printable(`The GPUs are: ${listed(models, 20)}.${meant ? ` Did you mean ${meant}?` : ''}`);
  }
  const near = withModel.filter((offer) => meets(offer, { arch }));
  if (near.length === 0) return `None${wantsGpu(wish) ? ' with that GPU' : ''} is ${arch}.`;
  const most = (of: (offer: SizeOffer) => number): number => Math.max(...near.map(of));
  const limits = [
    plural(
      most(({ cpus }) => cpus),
      'CPU',
    ),
    `${inGb(most(({ memoryMb }) => memoryMb))} GB of memory`,
    ...(wantsGpu(wish)
      ? [
          plural(
            most((offer) => offer.gpus?.count ?? 0),
            'GPU',
          ),
        ]
      : []),
  ];
  return `The most${wantsGpu(wish) ? ' with that GPU' : ''} is ${limits.join(', ')}.`;
}
