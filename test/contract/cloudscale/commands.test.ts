import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { cloudscaleRig } from '../providers/faults/cloudscale-rig.ts';
import { Owner } from '../providers/faults/owner.ts';
import { aScene } from '../providers/faults/scene.ts';
import { tokens } from '../../fakes/cloudscale/server.ts';

const rig = await cloudscaleRig({ after });
const useToken = (token: string) => (process.env.CLOUDSCALE_API_TOKEN = token);

test("a new token of the project carries on, and another project's is refused", async (t) => {
  const { owner, holds, holdsNothing } = await aScene(t, rig);
  t.after(() => useToken(tokens.first));
  await owner.succeed('up lab');
  useToken(tokens.foreign);
  for (const line of ['up lab', 'scale lab compute=1', 'power off lab', 'destroy lab'])
    await assert.rejects(owner.attempt(line), {
      kind: 'auth',
      message: /cannot see any of its resources.*`muster forget lab`/,
    });
  await holds(2);

  useToken(tokens.second);
  await owner.succeed('scale lab compute=0');
  // The reply to the last deletion is lost, so nothing is left to prove the project by but the token itself.
  useToken(tokens.first);
  owner.calls.after('tearDown', () => new Promise(() => owner.timeOut()));
  const destroy = await owner.fail('destroy lab');
  useToken(tokens.foreign);
  await assert.rejects(owner.attempt(`resume ${destroy.id}`), { kind: 'auth' });
  useToken(tokens.first);
  await owner.succeed(`resume ${destroy.id}`);
  await holdsNothing();
});

test('a restore of any backup but the newest is refused at planning', async (t) => {
  const { owner, holdsNothing } = await aScene(t, rig);
  owner.edit = (lab) => (lab.pools.compute.volumes = { data: { size: 100, type: 'bulk' } });
  await owner.succeed('up lab compute=1');
  for (const name of ['first', 'second']) await owner.succeed(`volume backup lab/compute001-data --name ${name}`);
  await assert.rejects(owner.attempt('volume restore lab/compute001-data first'), /but a volume's newest/);
  await owner.succeed('destroy lab --delete-volumes');
  await holdsNothing();
});

test("the commands that take over another store's volume work as typed, though Muster never logged in", async (t) => {
  const { owner, holdsNothing } = await aScene(t, rig);
  const former = new Owner(t, rig);
  former.edit = owner.edit = (lab) => (lab.pools.compute.volumes = { data: { size: 10 } });
  await former.succeed('up lab compute=1');
  await former.succeed('destroy lab');
  const [kept] = await rig.volumes!();
  const up = await owner.succeed('up lab compute=1');
  const { notes } = (await owner.session().store.plans.get(up.id))!;
  const advice = notes.find((note) => note.includes('in place of the new, blank volume'))!;
  for (const [, line] of advice.matchAll(/`muster ([^`]+)`/g)) await owner.succeed(line);
  assert.deepEqual(
    (await rig.volumes!()).flatMap(({ id, machineId }) => (machineId ? id : [])),
    [kept.id],
  );
  await owner.succeed('destroy lab --delete-volumes');
  await holdsNothing();
});

test('a time-out names the state last seen', async (t) => {
  const { owner, destroy } = await aScene(t, rig);
  let looks = 0;
  rig.faults.changingFor = Infinity;
  owner.calls.on('machines', async (list) => {
    const machines = await list();
    if (machines.length > 0 && ++looks === 5) owner.timeOut();
    return machines;
  });
  const { message } = await owner.fail('up lab');
  assert.match(message!, /timed out\.\nLast seen as pending \(changing\): compute\[001-002\]\./);
  await destroy();
});
