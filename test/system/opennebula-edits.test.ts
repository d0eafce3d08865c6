import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { perform } from '../../packages/core/src/app/instant-session.ts';
import { editSuite } from '../contract/providers/faults/edits.ts';
import { opennebulaRig } from '../contract/providers/faults/opennebula-rig.ts';
import { aScene } from '../contract/providers/faults/scene.ts';
import { volumeSuite } from '../contract/providers/faults/volumes.ts';

const rig = await opennebulaRig({ after });
await editSuite(rig);
volumeSuite(rig);

test('a plan refuses to grow a detached volume, or to move one to or from an undeployed node', async (t) => {
  const { owner, holdsNothing } = await aScene(t, rig);
  const refuses = (line: string, cause: RegExp) => assert.rejects(perform(owner.session(), line), cause);
  await owner.succeed('up lab');
  await owner.succeed('volume create lab/data --size 10');
  await refuses('volume set lab/data --size 20', /opennebula\) cannot change a detached volume's size/);
  await owner.succeed('volume set lab/data --size 20 --node compute001');
  await owner.succeed('power off lab/compute002');
  await refuses('volume attach lab/data compute002', /while compute002 is off/);
  await refuses('volume create lab/more --size 1 --node compute002', /while compute002 is off/);
  await owner.succeed('power off lab/compute001');
  await refuses('volume detach lab/data', /while compute001 is off/);
  await owner.succeed('volume set lab/data --size 30');
  assert.deepEqual(
    (await rig.volumes!()).map(({ sizeGb }) => sizeGb),
    [30],
  );
  await owner.succeed('destroy lab --delete-volumes');
  await holdsNothing();
});
