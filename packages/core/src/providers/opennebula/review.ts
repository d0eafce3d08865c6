import { genericSizes, type Pool, type Template } from '../../model/template.ts';
import type { Objection } from '../definition.ts';
import { within } from '../findings.ts';
import { reviewTags, reviewUserData } from '../pool-limits.ts';
import { readPoolSettings } from './settings.ts';
import { capacityOf, fromTemplate } from './sizes.ts';

// OpenNebula states no limits, but every listing carries all of this for every VM.
const mostScriptBytes = 65_536;
const mostTags = 50;
const longestTag = 1024;

export function review({ pools }: Template): Objection[] {
  return pools.flatMap((pool) =>
    within(
      ['pools', pool.name],
      [
        ...reviewShape(pool),
        ...reviewUnsupported(pool),
        ...reviewScripts(pool),
        ...reviewTags(pool, 'OpenNebula', mostTags, faultOfTag),
      ],
    ),
  );
}

function* reviewShape(pool: Pool): Iterable<Objection> {
  const unnamed = readPoolSettings(pool).template === undefined;
  const message = 'This pool names no VM template to take it from. Add `template: NAME`.';
  if (unnamed && pool.sizes.includes(fromTemplate)) yield { path: ['size'], message };
  if (unnamed && pool.image === fromTemplate) yield { path: ['image'], message };
  for (const size of pool.sizes.filter((text) => text !== fromTemplate && !capacityOf(text))) {
    const fix = `Write ${genericSizes.join(', ')}, or virtual CPUs and megabytes, such as 4x8192.`;
    yield { path: ['size'], message: `${size} is not a size. ${fix}` };
  }
}

function* reviewUnsupported({ spot, zone, disk }: Pool): Iterable<Objection> {
  if (spot) yield { path: ['spot'], message: 'OpenNebula has no spot machines. Remove the key.' };
  if (zone !== null)
    yield { path: ['zone'], message: "An OpenNebula zone has its own endpoint. Remove the key, and set the cloud's." };
  if (disk.type !== null)
    yield { path: ['disk', 'type'], message: "On OpenNebula the image's datastore decides this. Remove the key." };
}

function* reviewScripts(pool: Pool): Iterable<Objection> {
  const taker = 'Muster on OpenNebula';
  yield* reviewUserData(pool, taker, mostScriptBytes);
  const userData = readPoolSettings(pool).start_script ?? null;
  for (const { message } of reviewUserData({ ...pool, userData }, taker, mostScriptBytes))
    yield { path: ['start_script'], message };
}

export function faultOfTag(key: string, value: string, keys: string[]): string | null {
  if (!/^[A-Za-z]\w{0,127}$/.test(key))
    return "A tag's name is a letter, then up to 127 letters, digits and _. Choose another.";
  const first = keys.find((other) => other.toUpperCase() === key.toUpperCase());
  if (first !== key) return `OpenNebula ignores case, so this is the tag ${first} again. Remove one.`;
  if (value.trim() === '') return 'OpenNebula drops an empty tag. Give it a value, or remove it.';
  // OpenNebula stores each value in a CDATA section, unescaped.
  if (/\]\]>|[\p{Cc}\p{Cs}\uFFFE\uFFFF]/u.test(value))
    return "A tag's value cannot hold ]]> or a control character. Remove it.";
  return value.length > longestTag ? `A tag's value has at most ${longestTag} characters. Shorten it.` : null;
}
