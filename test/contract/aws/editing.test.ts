import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stackName } from '../../../packages/core/src/providers/aws/network/listing.ts';
import { withRecoveryMetadata } from '../../../packages/core/src/providers/aws/network/recovery-metadata.ts';
import { networkTemplate } from '../../../packages/core/src/providers/aws/network/template.ts';
import { aBatch, aPool, aTemplate, aWatch, idsOf, ownNetwork, verdicts } from '../providers/fixtures.ts';
import { images } from '../../fakes/aws/images.ts';
import { stageAws } from '../../fakes/aws/stage.ts';

const { aws, open, planned, prepared, foreignNetwork } = await stageAws();
const login = aPool('login', { publicIp: true });
const editing = await open().editing!();
const revised = async (cluster, template) => ({ ...cluster, template, ...(await editing.revise(cluster, template)) });

test('an update adds subnets and a NAT gateway and replaces nothing, even under a new name', async () => {
  const before = { ...(await prepared(aTemplate([login]))), name: 'adopted' };
  const cluster = await revised(before, aTemplate([aPool('far', { zone: 'eu-west-1c' }), login]));
  assert.match(cluster.notes.join(), /NAT gateway[^]*between zones/);
  aws.faults.failStack('AWS::EC2::EIP', 'The maximum number of addresses has been reached.');
  await assert.rejects(editing.update(cluster, aWatch()), { kind: 'quota', message: /ROLLBACK_COMPLETE.*NatAddress/ });
  aws.faults.lose('UpdateStack', { times: 1 });
  await editing.update(cluster, aWatch());
  const watch = aWatch();
  await editing.update(cluster, watch);
  assert.deepEqual(watch.events, []);

  const launch = () => open().launch(cluster, { ...aBatch(cluster, 'far', [1]), own: { ip: '10.0.16.9' } });
  const ids = idsOf(await launch());
  assert.deepEqual(
    (await open().machines(cluster)).map(({ zone, privateIp }) => [zone, privateIp]),
    [['eu-west-1c', '10.0.16.9']],
  );
  assert.deepEqual(verdicts(await launch()), ['rejected conflict']);
  await assert.rejects(editing.checkAddress(cluster, 'far', '10.0.16.9'), new RegExp(`in use, by ${ids[0]}`));
  await assert.rejects(editing.checkAddress(cluster, 'far', '10.0.16.3'), /reserved/);
  idsOf(await open().remove(cluster, ids));
  await open().tearDown(cluster, aWatch());
  assert.deepEqual(await aws.leftovers(), []);
});

test("an earlier release's stack gains writer tags in spite of a lost reply, and a failed one has none", async () => {
  const cluster = await planned(aTemplate([login]));
  await aws.cloudformation.createStack({
    StackName: stackName(cluster),
    TemplateBody: withRecoveryMetadata(networkTemplate(cluster), cluster),
    Tags: [{ Key: 'muster:cluster', Value: cluster.id }],
  });
  await open().prepare(cluster, aWatch());
  await editing.update(cluster, aWatch());
  aws.faults.lose('UpdateStack', { times: 1 });
  await open().setWriterTags(cluster, { writer: 'ada', status: 'none' }, aWatch());
  await open().setWriterTags(cluster, { status: 'destroying' }, aWatch());
  assert.deepEqual((await open().networks(cluster))[0].writerTags, { writer: 'ada', status: 'destroying' });
  assert.equal((await open().readRecoveryMetadata(cluster.id))?.id, cluster.id);

  const failed = await planned(aTemplate([login]));
  aws.faults.failStack('AWS::EC2::VPC', 'The maximum number of VPCs has been reached.');
  await assert.rejects(open().prepare(failed, aWatch(), { writer: 'ada' }));
  assert.equal((await open().networks(failed))[0].writerTags, undefined);
});

test('a pool stays in its subnet, and a new one needs room', async () => {
  const network = ownNetwork({ subnet: '10.0.0.0/17' });
  const cluster = await planned(aTemplate([{ ...login, max: 20_000 }, aPool('compute')], network));
  for (const [pool, cause] of [
    [aPool('compute', { zone: 'eu-west-1c' }), /compute is in eu-west-1a. A pool cannot move/],
    [aPool('compute', { publicIp: true }), /in a private subnet/],
    [aPool('far', { zone: 'eu-west-1c' }), /no room left/],
  ] as const)
    await assert.rejects(editing.revise(cluster, aTemplate([login, pool], network)), {
      kind: 'invalid',
      message: cause,
    });

  const { routed, closed } = await foreignNetwork();
  const joined = (count: number) =>
    aTemplate([aPool('compute', { count, zone: count < 9 ? 'eu-west-1b' : null })], {
      kind: 'existing',
      ids: [routed, closed],
      sshFrom: [],
    });
  const guest = await revised(await planned(joined(1)), joined(12));
  assert.equal(await (await open().volumes!()).zoneOf(guest, 'compute'), 'eu-west-1b');
});

test('another architecture, and a new size for a spot node, need a rebuild', async () => {
  const cluster = await prepared(aTemplate([{ ...login, spot: true }]));
  const ids = idsOf(await open().launch(cluster, aBatch(cluster, 'login', [1])));
  assert.equal(await editing.typeFor(cluster, 'login', 'large'), 't3.large');
  for (const [size, cause] of [
    ['large', /login001 is a spot node.*needs a rebuild/],
    ['t4g.small', /cannot boot the x86_64 image.*needs a rebuild/],
    ['t3.smal', /^eu-west-1 has no instance type t3.smal. Did you mean t3.small/],
    ['huge', /not a size/],
  ] as const)
    await assert.rejects(editing.typeFor(cluster, 'login', size, ids), { kind: 'invalid', message: cause });
  const pinned = cluster.resolution.pools[0].image;
  const to = (size: string) => aTemplate([{ ...login, sizes: [size], image: pinned }]);
  const imageFor = async (size: string) => (await editing.revise(cluster, to(size))).resolution.pools[0].image;
  const arm = images.find(({ name, architecture }) => name === login.image && architecture === 'arm64')!;
  assert.deepEqual([await imageFor('large'), await imageFor('t4g.small')], [pinned, arm.id]);
  const wanted = [{ pool: 'login', number: 1, sized: { size: 'large', type: 't3.large' } }];
  await assert.rejects(editing.revise({ ...cluster, wanted }, to('t4g.small')), /login001 has a size of its own/);

  const stranger = { ...cluster, id: 'another' };
  await assert.rejects(editing.relabel(stranger, ids[0], { tags: { a: 'b' } }), /left alone/);
  await assert.rejects(editing.resize(stranger, ids[0], 't3.large', aWatch()), /left alone/);
});
