import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { anIso } from '../e2e/images/iso.ts';
import { demoRig } from '../contract/providers/faults/demo-rig.ts';
import { failing } from '../contract/providers/faults/interference.ts';
import { Owner } from '../contract/providers/faults/owner.ts';

test('a kickstart is installed once, though its import has to be resumed', async (t) => {
  const owner = new Owner(t, demoRig({ after }));
  const { folder, home } = owner.sandbox;
  writeFileSync(join(folder, 'ks.cfg'), '# The least that installs\nbootloader\n');
  const line = `image build tiny --kickstart ${folder}/ks.cfg --iso '${anIso(folder)}' --disk 1 --memory 128`;
  const scratch = () => readdirSync(join(home, 'scratch')).filter((name) => name !== '.keep');
  const tasksOf = ({ tasks }) => tasks.map(({ name, done }) => `${name} ${done}`);

  owner.calls.on('imaging.upload', failing('unavailable', 'The line went down.'), { times: 1 });
  const first = await owner.fail(line);
  assert.deepEqual(tasksOf(first), ['install under QEMU 1', 'import tiny (%) 0'], first.message!);
  assert.deepEqual(scratch(), [`${first.id}.qcow2`]);

  assert.deepEqual(tasksOf(await owner.succeed(line)), ['import tiny (%) 100']);
  assert.deepEqual(scratch(), []);
});
