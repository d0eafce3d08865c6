import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { openLab } from '../../support/instant-lab.ts';

const template = 'pools: {compute: {count: 2, size: small, public_ip: true}}';

for (const release of ['this', 'an earlier']) {
  async function labOf(t: TestContext) {
    const lab = openLab(t, template);
    const { home } = lab.session.store;
    const apply = async (line: string) => {
      const [id] = await lab.run(line);
      const file = join(home, 'plans', `${id}.json`);
      const stored = JSON.parse(readFileSync(file, 'utf8'));
      // What each release lacks, so that only the other can be read.
      const lacking = release === 'this' ? { command: 'hidden' } : { origin: undefined, named: undefined };
      writeFileSync(file, JSON.stringify({ ...stored, data: { ...stored.data, ...lacking } }));
    };
    await apply('up lab');
    return { ...lab, home, apply };
  }

  test(`an address that ${release} release removed is gone, but not a pool that has nodes again`, async (t) => {
    const { apply, run, node } = await labOf(t);
    const { publicIp } = await node('compute002');
    await apply(`rm ${publicIp}`);
    await apply('rm lab/compute');
    await apply('destroy lab');
    assert.deepEqual(await run(`rm ${publicIp}`), []);
    await apply('up lab');
    await assert.rejects(run('rm compute'), /no cluster named compute/);
  });

  test(`a volume whose backup ${release} release deleted is not taken for deleted`, async (t) => {
    const { apply, run, answer, home } = await labOf(t);
    await apply('volume create lab/data --size 1');
    await apply('volume create lab/kept --size 1');
    await apply('volume backup lab/kept --name nightly');
    const { volumes } = (await answer('volume ls')).report.json;
    const [data, kept] = ['data', 'kept'].map((name) => volumes.find((volume: any) => volume.name === name).id);
    const [backup] = (await answer('volume backups')).report.json.backups;
    const deletions = [`volume rm lab/${data}`, `volume rm lab/${kept} --backup ${backup.id}`];
    for (const line of deletions) await apply(line);

    // As if it had been moved to another account.
    const folder = join(home, 'simulated', 'sim', 'volumes');
    for (const file of readdirSync(folder)) rmSync(join(folder, file));
    for (const line of deletions) assert.deepEqual(await run(line), []);
    await assert.rejects(run(`volume rm lab/${kept}`), /was not deleted from here/);
  });
}
