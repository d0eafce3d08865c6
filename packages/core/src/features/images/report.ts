import { formatAge, listed, shortId } from '../../base/wording.ts';
import { span, table } from '../../engine/report/layout.ts';
import type { Line, Tone } from '../../engine/report/report.ts';
import type { Image } from '../../model/image.ts';

export interface ImageView extends Image {
  cloud: string;
  usedBy: string[];
}

const tones: Record<Image['state'], Tone> = { unfinished: 'busy', ready: 'good', failed: 'bad' };

export function imageJson({ name, cloud, state, id, key, sizeGb, baked, usedBy, createdAt }: ImageView): object {
  return { name, cloud, state, id, key, sizeGb, baked, usedBy, createdAt: new Date(createdAt).toISOString() };
}

export function imageTable(images: readonly ImageView[], now: number): Line[] {
  return table(
    ['IMAGE', 'CLOUD', 'STATE', 'SIZE', 'AGE', 'BAKED', 'USED BY', 'ID'],
    images.map(({ name, cloud, state, sizeGb, createdAt, baked, usedBy, id }) => [
      name,
      cloud,
      span(state, tones[state]),
      sizeGb === null ? null : `${sizeGb} GB`,
      formatAge(now - createdAt),
      baked.join(',') || null,
      listed(usedBy) || null,
      shortId(id),
    ]),
  );
}
