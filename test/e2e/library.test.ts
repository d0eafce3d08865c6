import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { root, Sandbox } from '../support/sandbox.ts';

const config = `
clouds: {sim: {provider: demo}, other: {provider: demo}}
templates:
  lab: {cloud: sim, image: ubuntu-24.04, pools: {compute: {count: 1, size: small}}}
  far: {cloud: other, image: ubuntu-24.04, pools: {gpu: {count: 1, size: small}}}
`;

/** A project that has the built package as a dependency, and `source` as its program. */
function project(t: TestContext, source: string): Sandbox {
  const user = new Sandbox(t, config);
  const modules = join(user.folder, 'node_modules');
  mkdirSync(modules);
  symlinkSync(root, join(modules, 'muster'));
  symlinkSync(realpathSync(join(root, 'node_modules', 'rxjs')), join(modules, 'rxjs'));
  writeFileSync(join(user.folder, 'program.mjs'), source);
  user.command = [process.execPath, 'program.mjs'];
  return user;
}

test("the docs' example starts a cluster, changes nothing the second time, and type-checks", async (t) => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(root, 'docs', 'library.md'), 'utf8'))!;
  const user = project(t, example);
  assert.match(
    (await user.run('')).stdout,
    /Plan: up lab compute=3.*lab is up, with 3 nodes.*lab\/compute003 is at 10\./s,
  );
  assert.match((await user.run('')).stdout, /Nothing to change/);

  const wrong = "// @ts-expect-error\nawait muster.plan({ command: 'scale', cluster: 'lab' });\n";
  writeFileSync(join(user.folder, 'typed.mts'), example + wrong);
  user.command = [join(root, 'node_modules', '.bin', 'tsc')];
  await user.run('--noEmit --strict --module nodenext --target es2023 typed.mts');
});

test('it refuses bad requests and stale plans, rejects a failed operation, and watches one cloud', async (t) => {
  const user = project(
    t,
    `import assert from 'node:assert/strict';
    import { createMuster } from 'muster';
    import { filter, firstValueFrom } from 'rxjs';
    const muster = createMuster({ actor: 'robot' });
    const plan = async (request) => (await muster.plan(request))[0];
    const first = (events, accepts = () => true) => firstValueFrom(events.pipe(filter(accepts)));
    await Promise.all(['lab', 'far'].map(async (template) => muster.apply(await plan({ command: 'up', template }))));

    await assert.rejects(plan({ command: 'scale', cluster: 'lab', counts: { compute: -1 } }), { kind: 'usage' });
    await assert.rejects(plan({ command: 'rm', targets: [] }), { kind: 'usage' });
    await assert.rejects(plan({ command: 'ssh' }), { kind: 'usage' });
    await assert.rejects(first(muster.nodeEvents({ cloud: 'nowhere' })), /no cloud named nowhere/);

    assert.equal((await first(muster.nodeEvents({ cloud: 'other' }))).key, 'gpu001');
    const operations = await first(muster.operations({ cloud: 'other' }));
    assert.deepEqual(operations.map(({ command, actor }) => [command, actor]), [['up far', 'robot']]);

    const destroy = await plan({ command: 'destroy', cluster: 'lab' });
    assert.deepEqual([destroy.destroys, destroy.erases], [true, [{ kind: 'disk', name: 'compute001' }]]);
    const grow = await plan({ command: 'scale', cluster: 'lab', counts: { compute: 2 } });
    await assert.rejects(muster.apply(grow, { timeoutMs: 1 }), ({ cause }) => cause.state === 'failed');
    await assert.rejects(muster.apply(destroy), { kind: 'stale' });`,
  );
  await user.run('');
});
