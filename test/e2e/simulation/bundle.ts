import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { bundlingWithoutSdks } from '../../../scripts/bundling.ts';
import { root } from '../../support/sandbox.ts';

/** An edit that breaks the product. `file` is under the core's source, and `sound` matches an expression in it. */
export interface Sabotage {
  file: string;
  sound: RegExp;
  broken: string;
}

const here = join(root, 'test', 'e2e', 'simulation');

const memoryWorld: Plugin = {
  name: 'memory-world',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\.?\/state\.ts$/ }, ({ importer }) =>
      importer.includes('/providers/demo/') ? { path: join(here, 'memory-world.ts') } : undefined,
    ),
};

/** Each edit lies behind a switch, so that one bundle serves for all. */
function saboteur(sabotages: Record<string, Sabotage>): Plugin {
  return {
    name: 'saboteur',
    setup(bundler) {
      for (const file of new Set(Object.values(sabotages).map((sabotage) => sabotage.file)))
        bundler.onLoad({ filter: new RegExp(`core/src/${file}$`) }, ({ path }) => {
          let contents = readFileSync(path, 'utf8');
          for (const [name, { sound, broken }] of Object.entries(sabotages).filter(([, one]) => one.file === file)) {
            assert.ok(sound.test(contents), `${file} no longer has ${sound}. Mend that in sabotages.ts.`);
            contents = contents.replace(sound, `(globalThis.sabotage === ${JSON.stringify(name)} ? ${broken} : $&)`);
          }
          return { contents, loader: 'ts' };
        });
    },
  };
}

/** Bundles the simulation, which then runs faster, and returns its script. */
export async function bundleSimulation(name: string, sabotages: Record<string, Sabotage> = {}): Promise<string> {
  // Inside the checkout, where the native module that stays out of the bundle can be found.
  const outdir = join(root, 'node_modules', '.cache', 'simulation', name);
  await build({
    ...bundlingWithoutSdks,
    entryPoints: [join(here, 'main.ts')],
    outdir,
    outExtension: { '.js': '.mjs' },
    minify: false,
    keepNames: false,
    plugins: [memoryWorld, saboteur(sabotages)],
  });
  return join(outdir, 'main.mjs');
}
