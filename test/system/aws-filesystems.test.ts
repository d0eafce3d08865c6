import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { withFilesystems } from '../../packages/core/src/cloud/with-filesystems.ts';
import { demandOfNew } from '../../packages/core/src/engine/effects/demand.ts';
import type { Cluster } from '../../packages/core/src/model/cluster.ts';
import type { Network, Pool, Template } from '../../packages/core/src/model/template.ts';
import type { Volume } from '../../packages/core/src/model/volume.ts';
import { aFilesystem, aTemplateWith, filesystemsSuite } from '../contract/providers/filesystems.ts';
import { aPool, aTemplate, aWatch, ownNetwork } from '../contract/providers/fixtures.ts';
import { heldFilesystems } from '../fakes/aws/filesystems.ts';
import { mendedFsx } from '../fakes/aws/fsx.ts';
import { policyOf, principal, publishedPolicies } from '../fakes/aws/iam/evaluator.ts';
import { answerAs } from '../fakes/aws/iam/simulator.ts';
import type { Layer } from '../fakes/aws/proxy/proxy.ts';
import type { Reply } from '../fakes/aws/proxy/wire.ts';
import { stageAws } from '../fakes/aws/stage.ts';

const fsx = mendedFsx();
const layer: Layer = async (call, next): Promise<Reply> =>
  (await answerAs(principal, aws.iam, call)) ?? fsx.layer(call, next);
const { aws, account, open, planned, prepared, foreignNetwork } = await stageAws(layer);
const { ec2, efs, efsSwitches, faults, iam } = aws;

const addForeignFilesystem = async () => (await efs.createFileSystem({ CreationToken: randomUUID() })).FileSystemId!;
filesystemsSuite('aws', async () => ({ ...account, filesystems: () => heldFilesystems(aws), addForeignFilesystem }));

const filesystems = await open().filesystems!();
const create = (cluster: Cluster, name = 'data', type: string | null = null) =>
  filesystems.create(cluster, { key: randomUUID(), name, sizeGb: null, type }, aWatch());
const targetsOf = async ({ id }: Volume) => (await efs.describeMountTargets({ FileSystemId: id })).MountTargets!;
const zonesOf = async (data: Volume) => (await targetsOf(data)).map((it) => it.AvailabilityZoneName!).toSorted();
const withData = (pools: Pool[], network?: Network): Template => ({
  ...aTemplate(pools, network),
  filesystems: [aFilesystem('data')],
});
const joining = (...ids: string[]): Network => ({ kind: 'existing', ids, sshFrom: [] });
const inZone = (letter: string) => aPool(letter, { zone: `eu-west-1${letter}`, publicIp: true });

test("is regional and encrypted, has the cloud's tags, and is listed across pages without its copies", async () => {
  const cluster = await planned(aTemplateWith([aFilesystem('data')]));
  const tagged = await open({ tags: { team: 'atlas' } }).filesystems!();
  const data = await tagged.create(cluster, { key: randomUUID(), name: 'data', sizeGb: null, type: null }, aWatch());
  await create(cluster, 'apps', 'efs-bursting');
  const [made] = (await efs.describeFileSystems({ FileSystemId: data.id })).FileSystems!;
  assert.deepEqual(
    [made.Encrypted, made.ThroughputMode, made.AvailabilityZoneName, made.Name, data.tags],
    [true, 'elastic', undefined, 'my_lab-data', { team: 'atlas' }],
  );

  await efs.createFileSystem({ CreationToken: 'restored', Tags: made.Tags });
  efsSwitches.sizes.set(data.id, 2.5 * 2 ** 30);
  faults.pageSize = 1;
  const listed = (await filesystems.list()).map(({ name, type, sizeGb }) => `${name} ${type} ${sizeGb}`);
  assert.deepEqual(listed, ['data efs-elastic 3', 'apps efs-bursting 1']);
  faults.refuse('DescribeFileSystems', { code: 'InternalServerError', status: 500, skip: 1, times: 3 });
  await assert.rejects(filesystems.list(), { kind: 'unavailable' });

  for (const change of [{ sizeGb: 9 }, { type: 'efs-bursting' }, { description: 'a, b' }, { tags: { a: '50%' } }])
    await assert.rejects(filesystems.change(data, change, aWatch()), {
      kind: 'invalid',
      message: /was not changed|a character that EFS refuses/,
    });
  await efs.untagResource({ ResourceId: data.id, TagKeys: ['muster:volume'] });
  await assert.rejects(filesystems.remove(data, aWatch()), /no longer has Muster's tags/);
  faults.refuse('CreateFileSystem', { code: 'FileSystemLimitExceeded', status: 403 });
  await assert.rejects(create(cluster, 'more'), {
    kind: 'quota',
    message: /make the file system more.*Service Quotas/,
  });
});

test('has a mount target in each zone, also in one that comes later, which admits only NFS from the nodes', async () => {
  const cluster = await prepared(withData([inZone('a'), inZone('b')], ownNetwork({ subnet: '10.0.0.0/24' })));
  const data = await create(cluster);
  efsSwitches.failingTargets = 1;
  await assert.rejects(filesystems.connect(cluster, data, aWatch()), /EFS failed to make the mount target fsmt-/);
  await filesystems.connect(cluster, data, aWatch());
  assert.deepEqual(await zonesOf(data), ['eu-west-1a', 'eu-west-1b']);
  const before = await filesystems.sourceOf(cluster, data);

  const editing = await open().editing!();
  const template = withData([inZone('a'), inZone('b'), inZone('c')], cluster.template.network);
  await editing.update({ ...cluster, template, ...(await editing.revise(cluster, template)) }, aWatch());
  const warnings: string[] = [];
  efsSwitches.unservedZones.add('eu-west-1c');
  await filesystems.connect(cluster, data, { ...aWatch(), warn: (text) => warnings.push(text) });
  assert.match(warnings.join(), /^EFS does not serve eu-west-1c, so nodes there mount data from another zone/);
  efsSwitches.clear();
  await filesystems.connect(cluster, data, aWatch());

  const targets = await targetsOf(data);
  const byZone = Object.fromEntries(targets.map((it) => [it.AvailabilityZoneName, `${it.IpAddress}:/`]));
  assert.deepEqual([targets.length, await filesystems.sourceOf(cluster, data)], [3, { ...before, byZone }]);
  const { SecurityGroups: GroupIds } = await efs.describeMountTargetSecurityGroups(targets[2] as any);
  const rules = (await ec2.describeSecurityGroups({ GroupIds })).SecurityGroups!.flatMap((it) => it.IpPermissions!);
  const { Outputs } = (await aws.cloudformation.describeStacks({})).Stacks![0];
  const nodes = Outputs!.find(({ OutputKey }) => OutputKey === 'SecurityGroup')!.OutputValue;
  assert.deepEqual(
    rules.map((it) => [it.FromPort, it.ToPort, it.IpRanges, it.UserIdGroupPairs!.map(({ GroupId }) => GroupId)]),
    [[2049, 2049, [], [nodes]]],
  );
});

test('follows a pool that spreads, and is refused a text at planning that EFS would refuse', async () => {
  const { routed, closed } = await foreignNetwork();
  const cluster = await prepared(withData([aPool('compute', { zones: 'any' })], joining(routed, closed)));
  const data = await create(cluster);
  await filesystems.connect(cluster, data, aWatch());
  const [home, ...rest] = await zonesOf(data);
  const zone = home === 'eu-west-1a' ? 'eu-west-1b' : 'eu-west-1a';
  const resolution = await (await open().zoning!()).open(cluster, { pool: 'compute', zone, isMove: false }, aWatch());
  await filesystems.connect({ ...cluster, resolution }, data, aWatch());
  assert.deepEqual([rest, await zonesOf(data)], [[], ['eu-west-1a', 'eu-west-1b']]);

  const volumes = withFilesystems(await open().volumes!(), filesystems);
  await volumes.check({ description: 'a, b' });
  await assert.rejects(volumes.check({ description: 'a, b' }, data), /a character that EFS refuses/);
});

test("in a network that was joined, someone else's mount target is never used or deleted", async () => {
  const { routed, closed, group } = await foreignNetwork();
  const before = await aws.leftovers();
  const cluster = await prepared(withData([inZone('a')], joining(routed, closed)));
  const data = await create(cluster);
  const theirs = await efs.createMountTarget({ FileSystemId: data.id, SubnetId: closed, SecurityGroups: [group] });
  await filesystems.connect(cluster, data, aWatch());
  assert.deepEqual(Object.keys((await filesystems.sourceOf(cluster, data)).byZone!), ['eu-west-1a']);
  await assert.rejects(
    open().tearDown(cluster, aWatch()),
    new RegExp(`mount target fsmt-\\w+ of the file system ${data.id}`),
  );

  await filesystems.disconnect(cluster, data, aWatch());
  await open().tearDown(cluster, aWatch());
  assert.deepEqual((await aws.leftovers()).toSorted(), [...before, data.id, theirs.NetworkInterfaceId!].toSorted());
  const names = new RegExp(`${theirs.MountTargetId} in ${closed}`);
  await assert.rejects(filesystems.remove(data, aWatch()), { kind: 'conflict', message: names });
  const later = await prepared(withData([inZone('a')]));
  await assert.rejects(filesystems.connect(later, data, aWatch()), { kind: 'conflict', message: names });
});

test('a mount target keeps no NAT gateway, and the group of a file system that was deleted by hand goes', async () => {
  const cluster = await prepared(withData([aPool('compute')]));
  const data = await create(cluster);
  await filesystems.connect(cluster, data, aWatch());
  await assert.rejects(open().tearDown(cluster, aWatch()), /mount target.*NAT gateway and its address were deleted/);

  await efs.deleteMountTarget({ MountTargetId: (await targetsOf(data))[0].MountTargetId });
  while ((await targetsOf(data)).length > 0);
  await efs.deleteFileSystem({ FileSystemId: data.id });
  while ((await heldFilesystems(aws)).length > 0);
  await open().tearDown(cluster, aWatch());
  assert.deepEqual(await aws.leftovers(), []);
});

test('planning says what is billed, and refuses a size, a tag that EFS would, and an account without the policy', async () => {
  const template = aTemplateWith([aFilesystem('data')]);
  assert.match(
    (await open().resolve(template)).notes.join(),
    /Cost: AWS also bills each GB that nodes read or write in data/,
  );
  const sized = aFilesystem('data', { origin: { kind: 'managed', sizeGb: 100, type: null } });
  await assert.rejects(open().resolve(aTemplateWith([sized])), /filesystems.data.size: EFS grows with its data/);
  await assert.rejects(open({ tags: { share: '50%' } }).resolve(template), /The tag share has a character that EFS/);

  const demand = demandOfNew(await planned(template));
  const foundWith = async (policies: ReturnType<typeof publishedPolicies>) => {
    iam.clear();
    iam.grantOnly(policies);
    const { faults: refusals, notes } = await open().preflight!([demand]);
    return `${refusals.join()}|${notes.join()}`;
  };
  assert.equal(await foundWith(publishedPolicies()), '|');
  const more = policyOf({ Effect: 'Deny', Action: 'elasticfilesystem:Delete*', Resource: '*' });
  assert.match(await foundWith({ ...publishedPolicies(), more }), /^\|IAM's simulator denies .*DeleteMountTarget, /);
  const main = publishedPolicies()['iam-policy.json'];
  assert.match(await foundWith({ main }), /^Could not list the file systems.*iam-policy-filesystems.json.*\|$/);

  aws.calls.length = 0;
  const plain = await prepared(aTemplate([inZone('a')]));
  await open().preflight!([demandOfNew(plain)]);
  await open().tearDown(plain, aWatch());
  assert.ok(!aws.calls.some(({ service }) => /^(elasticfilesystem|fsx)$/.test(service)));
});

test('Lustre must exist, be available, and be within reach of the pools that mount it', async () => {
  const { routed, closed, group } = await foreignNetwork();
  const admit = (rule: object) =>
    ec2.authorizeSecurityGroupIngress({
      GroupId: group,
      IpPermissions: [{ IpProtocol: 'tcp', FromPort: 988, ToPort: 988, ...rule }],
    });
  const id = await fsx.add(aws, routed, group);
  const resolve = (lustre: string, network = joining(routed, closed), pool = inZone('a')) =>
    open().resolve({
      ...aTemplate([pool, aPool('login')], network),
      filesystems: [aFilesystem('work', { pools: [pool.name], origin: { kind: 'lustre', id: lustre } })],
    });
  const refusals: [string, RegExp, Network?][] = [
    ['scratch', /scratch is not the id of an FSx file system/],
    ['fs-0123456789abcdef0', /has no FSx file system fs-0123456789abcdef0 in eu-west-1/],
    [await fsx.add(aws, routed, group, { FileSystemType: 'WINDOWS' }), /of the type WINDOWS, and not Lustre/],
    [await fsx.add(aws, routed, group, { Lifecycle: 'CREATING' }), /is CREATING, and cannot be mounted/],
    [id, new RegExp(`a VPC that Muster makes cannot reach.*existing: \\[${routed}\\]`), ownNetwork()],
    [id, /the subnet of a has no route to it/, joining((await foreignNetwork()).routed)],
    [id, new RegExp(`do not admit the nodes of a. Open ports 988 and 1018-1023 in ${group}`)],
  ];
  for (const [lustre, cause, network] of refusals)
    await assert.rejects(resolve(lustre, network), {
      kind: 'invalid',
      message: new RegExp(`filesystems.work.lustre: .*${cause.source}`),
    });

  await admit({ UserIdGroupPairs: [{ GroupId: group }] });
  await assert.rejects(resolve(id), new RegExp(`Add ${group} to .security_groups`));
  const member = { ...inZone('a'), settings: { security_groups: [group] } };
  assert.doesNotMatch((await resolve(id, undefined, member)).notes.join(), new RegExp(id));
  await admit({ IpRanges: [{ CidrIp: '172.20.1.0/28' }] });
  assert.match((await resolve(id, undefined, inZone('b'))).notes.join(), /is in another zone than b/);

  assert.deepEqual(await filesystems.lustreSource!(id), {
    type: 'lustre',
    source: `${id}.fsx.eu-west-1.amazonaws.com@tcp:/k7xq3bmv`,
    options: ['relatime', 'flock'],
  });
  await assert.rejects(filesystems.lustreSource!('fs-0123456789abcdef0'), { kind: 'conflict' });
});
