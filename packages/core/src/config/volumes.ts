import { posix } from 'node:path';
import type * as z from 'zod';
import { flag, gigabytes, oneOf, scalar, text } from '../cloud/config/values.ts';
import { isName, nameRule, names } from '../model/names.ts';
import type { PoolVolume } from '../model/template.ts';
import type { Section } from './section.ts';

const mostVolumes = 16;

const systemFolders = /^(\/usr)?\/(bin|boot|dev|etc|lib\d*|proc|run|sbin|sys)(\/|$)|^\/(usr|var)$/;

export const mountPoint: z.ZodType<string> = scalar(
  'a place to mount it',
  "Write an absolute path of letters, digits, -, _ and dots, such as /data, and none of the system's own folders.",
  (value) => {
    const path = posix.normalize(value).replace(/\/$/, '');
    return /^(\/[\w.-]+)+$/.test(path) && !systemFolders.test(path) ? path : undefined;
  },
);

/** By name, or as a list in which each has a `name`. */
export function readVolumes(pool: Section): PoolVolume[] | undefined {
  if (!pool.has('volumes')) return undefined;
  const volumes = pool.holdsKeys('volumes')
    ? pool.section('volumes').named(names, readVolume)
    : pool.list('volumes', (item) => {
        const name = item.required('name', text, 'data') ?? 'data';
        if (!isName(name)) item.report(['name'], `This name cannot be used. ${nameRule}`);
        return readVolume(name, item);
      });
  for (const key of ['name', 'mount'] as const) {
    const twice = volumes.find(
      (volume, index) => volume[key] !== null && volumes.findIndex((other) => other[key] === volume[key]) < index,
    );
    if (twice) pool.report(['volumes'], `Two volumes have the ${key} ${twice[key]}. Give each its own.`);
  }
  if (volumes.length > mostVolumes) pool.report(['volumes'], `A node has at most ${mostVolumes} volumes. Remove some.`);
  return volumes.length > 0 ? volumes : undefined;
}

function readVolume(name: string, section: Section): PoolVolume | undefined {
  const sizeGb = section.required('size', gigabytes, '100');
  const rest = {
    type: section.optional('type', text) ?? null,
    mount: section.optional('mount', mountPoint) ?? null,
    filesystem: section.optional('filesystem', oneOf('a file system', ['ext4', 'xfs'])) ?? 'ext4',
    scratch: section.optional('scratch', flag) ?? false,
  };
  section.close();
  return sizeGb === undefined ? undefined : { name, sizeGb, ...rest };
}
