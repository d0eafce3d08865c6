import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundling } from './bundling.ts';

/** Bundles programs into `outdir`, and returns the paths of the files that went into them. */
export async function buildPrograms(entryPoints: string[], outdir: string, rules = bundling): Promise<string[]> {
  const { metafile } = await build({ ...rules, entryPoints, outdir, metafile: true });
  writeFileSync(join(outdir, 'package.json'), '{ "type": "module" }\n');
  return Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
}
