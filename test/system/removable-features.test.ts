import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { root } from '../support/sandbox.ts';
import { scratchFolder } from '../support/scratch.ts';

const core = join('packages', 'core', 'src');

function copyOfCore(t: TestContext) {
  const folder = scratchFolder('features');
  t.after(() => rmSync(folder, { recursive: true }));
  for (const path of [core, 'packages/core/package.json', 'tsconfig.json', '.dependency-cruiser.cjs'])
    cpSync(join(root, path), join(folder, path), { recursive: true });
  for (const path of ['node_modules', 'packages/core/node_modules']) symlinkSync(join(root, path), join(folder, path));
  return {
    folder,
    edit(file: string, change: (text: string) => string) {
      const path = join(folder, core, file);
      writeFileSync(path, change(readFileSync(path, 'utf8')));
    },
    run(tool: string, ...args: string[]) {
      const { status, stdout, stderr } = spawnSync(join(root, 'node_modules', '.bin', tool), args, {
        cwd: folder,
        encoding: 'utf8',
      });
      return { status, output: stdout + stderr };
    },
  };
}

const program = `
import { instantSession, perform } from './packages/core/src/app/instant-session.ts';
import { openSession } from './packages/core/src/app/session.ts';
import { VirtualClock } from './packages/core/src/base/virtual-clock.ts';
const locations = { home: 'store', namedConfig: 'muster.yaml', usualConfigs: [] };
const session = instantSession(openSession({ actor: 'test', runnerScript: '', locations }), new VirtualClock(Date.now()));
for (const line of ['up lab', 'destroy lab']) console.log((await session.store.operation((await perform(session, line))[0])).message);
`;

for (const feature of ['images', 'gateways', 'stacks', 'policies']) {
  test(`without features/${feature}, the core type-checks, and starts and destroys a cluster`, (t) => {
    const { folder, edit, run } = copyOfCore(t);
    rmSync(join(folder, core, 'features', feature), { recursive: true });
    const naming = new RegExp(`^(.*/features/${feature}/.*|  ${feature},)\n`, 'gm');
    // The registry, and the two lists of what the front ends may use.
    for (const file of ['app/registry.ts', 'app/api.ts', 'index.ts']) edit(file, (text) => text.replace(naming, ''));
    assert.deepEqual(run('tsc'), { status: 0, output: '' });

    writeFileSync(join(folder, 'program.mts'), program);
    writeFileSync(
      join(folder, 'muster.yaml'),
      'clouds: {sim: {provider: demo}}\ntemplates: {lab: {cloud: sim, image: ubuntu-24.04, pools: {a: {count: 2, size: small}}}}',
    );
    assert.match(run('tsx', 'program.mts').output, /^lab is up, with 2 nodes.*\nlab is destroyed/);
  });
}

test('the linter refuses an import against the layers, past an index or a registry, or in a circle of features', (t) => {
  const { edit, run } = copyOfCore(t);
  const importing = (file: string, from: string) => edit(file, (text) => `import type {} from '${from}';\n${text}`);
  importing('engine/stale.ts', '../features/images/names.ts');
  importing('engine/stale.ts', '../providers/aws/provider.ts');
  importing('features/cost/feature.ts', '../images/names.ts');
  importing('features/drain/hooks.ts', '../clusters/index.ts');
  const { status, output } = run('depcruise', core);
  assert.notEqual(status, 0);
  for (const rule of [
    'engine-imports-only-lower-layers',
    'providers-only-through-their-registry',
    'another-feature-only-through-its-index',
    'no-circle-of-features',
  ])
    assert.match(output, new RegExp(rule));
});
