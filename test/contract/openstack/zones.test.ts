import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import type { Pool } from '../../../packages/core/src/model/template.ts';
import { openstack } from '../../../packages/core/src/providers/openstack/definition.ts';
import { startFront } from '../../fakes/openstack/front.ts';
import { aStandIn } from '../../fakes/openstack/stand-in/server.ts';
import { aBatch, aCluster, aPool, aTemplate, aWatch, hastyClock, verdicts } from '../providers/fixtures.ts';

async function aStage(t: TestContext) {
  const { world, backend, login } = await aStandIn();
  world.knobs.zones = { north: 1, east: 9, south: 9, west: null };
  const cloud = (await startFront(t, backend)).cloudFor(login);
  const provider = await openstack.open(cloud, { home: '', clock: hastyClock });
  const planned = (changes: Partial<Pool>) => aCluster(provider, cloud, aTemplate([aPool('work', changes)]));
  return { world, provider, planned, zoning: await provider.zoning!() };
}

test('a pool is offered the zones that are in service, and with volumes those that Cinder has too', async (t) => {
  const { world, planned, zoning, provider } = await aStage(t);
  world.knobs.volumeZones = ['south', 'north'];
  const offered = async (changes: Partial<Pool>) =>
    (await zoning.offers(await planned(changes), 'work')).map(({ name }) => name);
  assert.deepEqual(await offered({ zones: 'any' }), ['east', 'north', 'south']);
  assert.deepEqual(await offered({ zones: 'any', disk: { sizeGb: 30, type: null } }), ['north', 'south']);
  assert.deepEqual(await offered({ zones: ['west', 'south', 'east'] }), ['south', 'east']);
  assert.deepEqual(await offered({}), []);
  assert.equal(await (await provider.volumes!()).zoneOf(await planned({ zones: ['south', 'north'] }), 'work'), 'south');
  await assert.rejects(
    planned({ zones: ['nort'] }),
    /work\.zones: There is no zone nort\. Did you mean north\?[^\n]*$/,
  );
  await assert.rejects(planned({ zones: ['west'] }), /None of these zones is in service/);
});

test('a server that a zone has no host for is deleted and refused, and another zone takes it', async (t) => {
  const { world, planned, provider } = await aStage(t);
  const cluster = await planned({ zones: ['north', 'east', 'west'] });
  await provider.prepare(cluster, aWatch());
  const launch = async (numbers: number[], zone?: string) =>
    verdicts(await provider.launch(cluster, { ...aBatch(cluster, 'work', numbers), zone }));
  assert.deepEqual(await launch([1, 2]), ['accepted', 'rejected capacity']);
  assert.deepEqual(await launch([2], 'west'), ['rejected capacity']);
  assert.deepEqual(await launch([2], 'east'), ['accepted']);
  assert.deepEqual(
    (await provider.machines(cluster)).map(({ zone }) => zone),
    ['north', 'east'],
  );
  assert.equal(world.all('servers').length, 2);
});
