import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const folder = join(import.meta.dirname, '../../../../packages/core/node_modules/@azure');

/** The SDKs are generated from Azure's specs, and are the only form of them that a package registry has. */
export const packages = readdirSync(folder).filter((name) => name.startsWith('arm-'));

/** The text of every file of that name under a folder of an SDK, without comments. */
export function sourcesOf(sdk: string, under: string, name: string): string[] {
  const root = join(folder, sdk, 'dist', 'esm', under);
  return readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.split('/').at(-1) === name)
    .map((path) => readFileSync(join(root, path), 'utf8').replaceAll(/^ *\/\*\*[^]*?\*\//gm, ''));
}

export const functionsIn = (source: string) =>
  new Map(
    [...source.matchAll(/^export (?:async )?function ([\w$]+)\(([^]*?)^\}$/gm)].map(([, name, body]) => [name, body]),
  );
