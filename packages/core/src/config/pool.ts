import * as z from 'zod';
import { defined } from '../base/defined.ts';
import { count, flag, gigabytes, listOf, mapOf, text, userName, verbatim } from '../cloud/config/values.ts';
import type { ProviderDefinition } from '../cloud/definition.ts';
import type { Pool } from '../model/template.ts';
import { readAutoscale } from './autoscale.ts';
import { readPlacement } from './placement.ts';
import { readSchedule } from './schedule.ts';
import type { Section } from './section.ts';
import { readDrain } from './setup.ts';
import { readSize } from './size.ts';
import { readVolumes } from './volumes.ts';

/** What a template gives to all of its pools. */
export interface Inherited {
  /** What relative paths start from. */
  folder: string;
  /** Whether the template has an `image` key, sound or not. */
  hasImage: boolean;
  image: string | undefined;
  tags: Pool['tags'];
  vars: Pool['vars'];
  secretVars: Pool['secretVars'];
}

export const tags: z.ZodType<Pool['tags']> = mapOf(verbatim);
export const vars: z.ZodType<Pool['vars']> = mapOf(z.json());

export const secretVars: z.ZodType<Record<string, string>> = mapOf(
  // The value is not quoted in the error, since it may be the secret itself.
  text.refine((value) => /^[A-Za-z_]\w*$/.test(value), 'Write the name of the environment variable that holds it.'),
);

/** A pool as far as it can be read, even if it is faulty, so that the checks across pools still run. */
export function readPool(
  name: string,
  section: Section,
  inherited: Inherited,
  provider: Pick<ProviderDefinition, 'poolKeys' | 'poolDefaults'>,
  usual: { count?: number; size?: string; image?: string } = {},
): Pool | undefined {
  const counts = readCounts(section, usual.count);
  const settings = section.settings(provider.poolKeys);
  const defaults = provider.poolDefaults?.(settings) ?? {};
  const size = readSize(section, defaults.size ?? usual.size);
  if (!section.has('image') && !inherited.hasImage && !defaults.image && !usual.image)
    section.missing('image', 'ubuntu-24.04');
  const image = section.optional('image', text) ?? defaults.image ?? inherited.image ?? usual.image;
  const secret = { ...inherited.secretVars, ...section.optional('secret_vars', secretVars) };
  const rest = {
    disk: readDisk(section),
    publicIp: section.optional('public_ip', flag) ?? false,
    ...readPlacement(section),
    userData: section.optional('user_data', verbatim) ?? null,
    tags: { ...inherited.tags, ...section.optional('tags', tags) },
    groups: section.optional('groups', listOf(text)) ?? [],
    vars: { ...inherited.vars, ...section.optional('vars', vars) },
    ...defined({
      user: section.optional('user', userName),
      secretVars: Object.keys(secret).length > 0 ? secret : undefined,
      volumes: readVolumes(section),
      autoscale: readAutoscale(section),
      schedule: readSchedule(section, name),
      prebuild: section.optional('prebuild', flag) || undefined,
    }),
    ...readDrain(section, inherited.folder),
    settings,
    ...defined({ repair: section.optional('repair', flag) || undefined }),
  };
  section.close();
  return size && image !== undefined ? { name, ...counts, ...size, image, ...rest } : undefined;
}

function readCounts(section: Section, usual?: number): Pick<Pool, 'count' | 'required' | 'min' | 'max'> {
  const wanted = usual !== undefined && !section.has('count') ? usual : section.required('count', count, '1');
  const required = section.optional('required', count) ?? null;
  const min = section.optional('min', count) ?? 0;
  const max = section.optional('max', count) ?? null;

  if (max !== null && min > max) {
    section.report(['min'], `${min} is above max (${max}). Lower min, or raise max.`);
  } else if (wanted !== undefined && wanted < min) {
    section.report(['count'], `${wanted} is below min (${min}). Raise count, or lower min.`);
  } else if (wanted !== undefined && max !== null && wanted > max) {
    section.report(['count'], `${wanted} is above max (${max}). Lower count, or raise max.`);
  }
  if (wanted !== undefined && required !== null && required > wanted) {
    section.report(['required'], `${required} is more than count (${wanted}). Lower required, or raise count.`);
  }
  return { count: wanted ?? 0, required, min, max };
}

function readDisk(pool: Section): Pool['disk'] {
  if (!pool.holdsKeys('disk')) return { sizeGb: pool.optional('disk', gigabytes) ?? null, type: null };
  const section = pool.section('disk');
  const disk = { sizeGb: section.optional('size', gigabytes) ?? null, type: section.optional('type', text) ?? null };
  section.close();
  return disk;
}
