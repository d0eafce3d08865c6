import { formatAge, listed, shortId } from '../../base/wording.ts';
import { span, table } from '../../engine/report/layout.ts';
import type { Line, Tone } from '../../engine/report/report.ts';
import type { Image } from '../../model/image.ts';

export interface ImageView extends Image {
  cloud: string;
  usedBy: string[];
  /** Of a prebuilt image: its cluster's name, which is null if this store has no such cluster. */
  prebuilt: { cluster: string | null } | null;
}

const tones: Record<Image['state'], Tone> = { unfinished: 'busy', ready: 'good', failed: 'bad' };

export function imageJson(view: ImageView): object {
  const { name, cloud, state, id, key, sizeGb, baked, prebuilt, usedBy, createdAt } = view;
  return { name, cloud, state, id, key, sizeGb, baked, prebuilt, usedBy, createdAt: new Date(createdAt).toISOString() };
}

export function imageTable(images: readonly ImageView[], now: number): Line[] {
  return table(
    ['IMAGE', 'CLOUD', 'STATE', 'SIZE', 'AGE', 'BAKED', 'PREBUILT FOR', 'USED BY', 'ID'],
    images.map(({ name, cloud, state, sizeGb, createdAt, baked, prebuilt, usedBy, id }) => [
      name,
      cloud,
      span(state, tones[state]),
      sizeGb === null ? null : `${sizeGb} GB`,
      formatAge(now - createdAt),
      baked.join(',') || null,
      prebuilt && (prebuilt.cluster ?? '(unknown)'),
      listed(usedBy) || null,
      shortId(id),
    ]),
  );
}
