import type { Pool } from '../model/template.ts';
import type { TemplateProblem } from './definition.ts';

/** `cloud` is its name as people write it. */
export function* reviewUserData({ userData }: Pool, cloud: string, mostBytes: number): Iterable<TemplateProblem> {
  const bytes = Buffer.byteLength(userData ?? '');
  if (bytes <= mostBytes) return;
  const message = `This is ${bytes} bytes, and ${cloud} allows at most ${mostBytes}. Shorten it, or have it download the rest.`;
  yield { path: ['user_data'], message };
}

/** `most` is what Muster's own tags leave of the cloud's limit. */
export function* reviewTags(
  { tags }: Pick<Pool, 'tags'>,
  cloud: string,
  most: number,
  faultOf: (key: string, value: string, keys: string[]) => string | null,
): Iterable<TemplateProblem> {
  const keys = Object.keys(tags);
  if (keys.length > most) {
    const message = `There are ${keys.length} tags, and ${cloud} has room for ${most} beside Muster's own. Remove some.`;
    yield { path: ['tags'], message };
    return;
  }
  for (const [key, value] of Object.entries(tags)) {
    const message = faultOf(key, value, keys);
    if (message) yield { path: ['tags', key], message };
  }
}
