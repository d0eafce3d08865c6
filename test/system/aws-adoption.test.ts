import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { answerLine } from '../../packages/core/src/app/answer.ts';
import { commands } from '../../packages/core/src/app/commands.ts';
import { instantSession } from '../../packages/core/src/app/instant-session.ts';
import { openSession } from '../../packages/core/src/app/session.ts';
import { parseCommand } from '../../packages/core/src/engine/commands/parse.ts';
import { startOperation } from '../../packages/core/src/engine/start.ts';
import { nameOf } from '../../packages/core/src/model/names.ts';
import { nodesOf } from '../../packages/core/src/model/node.ts';
import { hastyClock, publicKey } from '../contract/providers/fixtures.ts';
import { plainImage } from '../fakes/aws/images.ts';
import { stageAws } from '../fakes/aws/stage.ts';
import { onDisk } from '../support/on-disk.ts';
import { Sandbox } from '../support/sandbox.ts';

const { aws, foreignNetwork } = await stageAws();
const { ec2 } = aws;
const adopt = 'adopt old --from-elasticluster';
const tagOf = ({ Tags }: any, key: string) => Tags?.find(({ Key }: any) => Key === key)?.Value;

/** A user whose ElastiCluster has left a cluster named `old`, in two zones of the default VPC. */
async function stage(t: TestContext, { image = plainImage, network = '{existing: default}' } = {}) {
  const box = new Sandbox(t);
  const storage = join(box.folder, 'storage');
  const configure = (ami: string) =>
    box.configure(`clouds:
  aws: {provider: aws, region: ${aws.region}}
templates:
  slurm:
    cloud: aws
    image: ${ami}
    login: {user: ubuntu, key: ${box.folder}/.ssh/id_ed25519}
    network: ${network}
    pools:
      front: {count: 1, size: t3.small, public_ip: true, key_name: physics}
      compute: {count: 8, size: t3.small, public_ip: true, key_name: physics}
`);
  configure(image);
  const { Subnets } = await ec2.describeSubnets({ Filters: [{ Name: 'default-for-az', Values: ['true'] }] });
  const SubnetId = (zone: string) =>
    Subnets!.find(({ AvailabilityZone }) => AvailabilityZone!.endsWith(zone))!.SubnetId;
  const start = async (InstanceType: any, count: number, zone: string) => {
    const request = {
      ImageId: plainImage,
      InstanceType,
      MinCount: count,
      MaxCount: count,
      NetworkInterfaces: [{ DeviceIndex: 0, SubnetId: SubnetId(zone), DeleteOnTermination: true }],
    };
    return (await ec2.runInstances(request)).Instances!.map(({ InstanceId }) => InstanceId!);
  };
  const ids = [...(await start('t3.small', 2, 'a')), ...(await start('c5.large', 2, 'b'))];
  const entry = (name: string, id: string | null, ips: string[] = []) => ({
    name,
    instance_id: id,
    ips,
    image_user: 'ubuntu',
    extra: { password: 'hunter2' },
  });
  const nodes = {
    front: [entry('front001', ids[0], ['203.0.113.7'])],
    compute: [
      entry('compute003', ids[1]),
      entry('compute004', ids[2]),
      entry('compute005', null),
      entry('compute006', 'i-0123456789abcdef0'),
    ],
    gpu: [entry('tesla', ids[3])],
  };
  mkdirSync(storage);
  writeFileSync(
    join(storage, 'old.json'),
    JSON.stringify({ name: 'old', template: 'slurm', user_key_private: '/k', nodes }),
  );
  writeFileSync(join(storage, 'old.known_hosts'), `203.0.113.7 ${publicKey}\n`);

  const locations = { home: box.home, namedConfig: join(box.folder, 'muster.yaml'), usualConfigs: [] };
  const session = instantSession(openSession({ actor: 'test', runnerScript: '', locations }), hastyClock);
  const handle = async (line: string): Promise<any> => {
    const words = [...line.split(' '), ...(line.startsWith('adopt') ? ['--storage', storage] : [])];
    const { command, input }: any = parseCommand({ program: 'muster', commands, flags: [] }, words);
    return (await command.load())(session, input);
  };
  const run = async (line: string, state = 'succeeded') => {
    const [proposal] = (await handle(line)).proposals;
    await startOperation(session, proposal);
    const operation = onDisk(session.store).operation(proposal.plan.id)!;
    assert.equal(operation.state, state, operation.message ?? '');
    return { ...proposal.plan, notes: proposal.plan.notes.join('\n') };
  };
  const record = () => onDisk(session.store).clusters.get('old')!;
  const listing = async () => nodesOf(record(), (await session.clouds.inventory(record())).machines);
  const states = async () => (await listing()).map(({ name, state, id }) => `${name} ${state} ${id}`);
  const whole = ['front001', 'compute003', 'compute004', 'tesla'].map((name, at) => `${name} running ${ids[at]}`);
  return { box, storage, ids, session, configure, handle, run, record, listing, states, whole };
}

test('takes over with no restart, manages the cluster, and leaves what it joined', async (t) => {
  const { box, ids, session, handle, run, record, listing, states, whole } = await stage(t);
  const groups = async () => (await ec2.describeSecurityGroups()).SecurityGroups!.map(({ GroupId }) => GroupId);
  const subnets = async () => (await ec2.describeSubnets()).Subnets!.map(({ SubnetId }) => SubnetId);
  const before = [await groups(), await subnets()];

  const plan = await run(adopt);
  assert.match(plan.notes, /never had a machine: compute005.\n.*no such machine: compute006.\n.*no pool gpu/);
  assert.match(plan.notes, /differs from their pool's: compute004/);
  assert.deepEqual(await states(), whole);
  assert.deepEqual(record().readiness, { configured: ids, failure: null });
  assert.equal(record().unclaimed, undefined);
  assert.doesNotMatch(JSON.stringify(onDisk(session.store).plans.get(plan.id)), /hunter2/);
  assert.deepEqual(['StopInstances', 'RebootInstances', 'RunInstances'].map(aws.count), [0, 0, 0]);
  const known = readFileSync(join(box.home, 'host-keys', `${record().id}.known_hosts`), 'utf8');
  assert.equal(known, `${ids[0]} ${publicKey}\n`);
  assert.deepEqual((await handle(adopt)).proposals[0].plan.stages, []);
  await assert.rejects(handle(`${adopt} --name twin`), /no machine to adopt[^]*belongs to the Muster cluster old/);

  // This one lies in another zone than its pool's subnet.
  const { privateIp, zone } = (await listing())[2];
  await run('rebuild old/compute004');
  const rebuilt = (await listing())[2];
  assert.deepEqual([rebuilt.privateIp, rebuilt.zone, rebuilt.type], [privateIp, zone, 'c5.large']);
  assert.notEqual(rebuilt.id, ids[2]);
  await run('scale old compute=3 gpu=0');
  await run('power off old/front');
  assert.deepEqual(
    (await listing()).map(({ state }) => state),
    ['stopped', 'running', 'running', 'running'],
  );

  await run('destroy old');
  assert.deepEqual(await aws.instances(), []);
  assert.deepEqual([await groups(), await subnets()], before);
  assert.deepEqual(
    (await ec2.describeKeyPairs()).KeyPairs!.map(({ KeyName }) => KeyName),
    ['physics'],
  );
});

test('up starts no second copy of it, rm does not call its machines gone, and an update removes none', async (t) => {
  const { ids, storage, session, handle, run, states, whole } = await stage(t);
  const elsewhere = { ...session, config: () => ({ ...session.config(), elasticlusterStorage: storage }) };
  await assert.rejects(answerLine(elsewhere, 'up slurm --name old'), {
    kind: 'refused',
    message: /--from-elasticluster/,
  });
  await assert.rejects(handle(`rm ${ids[0]}`), /Nothing was removed/);
  await run(adopt);
  const { plan } = (await handle('up old --update')).proposals[0];
  assert.deepEqual(
    plan.stages.flat().filter(({ kind }) => kind !== 'update'),
    [],
  );
  assert.match(plan.notes.join(), /gpu is not in the template, and keeps its 1 node/);
  assert.deepEqual(await states(), whole);
  await run('destroy old');
});

test('warns that the built-in roles would replace what ElastiCluster wrote', async (t) => {
  const { box, handle } = await stage(t);
  const notesWith = async (text: string) => {
    box.configure(text);
    return (await handle(adopt)).proposals[0].plan.notes.join('\n');
  };
  const plain = readFileSync(join(box.folder, 'muster.yaml'), 'utf8');
  const grouped = plain.replace('front: {', 'front: {groups: slurm_master, ');
  assert.match(await notesWith(grouped), /built-in roles will replace/);
  assert.doesNotMatch(await notesWith(`${grouped}    setup: {playbook: main.yml}\n`), /built-in roles/);
  assert.doesNotMatch(await notesWith(plain), /built-in roles/);
});

test('launches no double while an adoption is unfinished, and finishes it by resume or by running again', async (t) => {
  const { ids, handle, run, record, states, whole } = await stage(t, { network: '{nat: false}' });
  aws.faults.refuse('CreateTags', { code: 'UnauthorizedOperation', status: 403, skip: 1, times: 5 });
  const { id, notes } = await run(adopt, 'partial');
  assert.match(notes, /new nodes will start beside the adopted nodes, in subnet-/);
  assert.equal(record().unclaimed!.length, 3);
  for (const line of ['up old', `rm old/${nameOf(record().unclaimed![0])}`])
    await assert.rejects(handle(line), /has not adopted .* yet/);
  assert.match((await handle('destroy old')).proposals[0].plan.notes.join(), /left running/);

  await run(`resume ${id}`, 'partial');
  const [lost] = record().unclaimed!;
  await ec2.terminateInstances({ InstanceIds: [lost.id] });
  assert.match((await run(adopt)).notes, /No longer wanted/);
  assert.deepEqual(await states(), whole.toSpliced(ids.indexOf(lost.id), 1));
});

test('adopts a cluster whose image is gone, and lets it grow once that is mended', async (t) => {
  const { box, configure, handle, run, states, whole } = await stage(t, { image: 'ami-00000bad' });
  assert.match((await run(adopt)).notes, /not grown[^]*finds no image ami-00000bad/);
  assert.deepEqual(await states(), whole);
  await assert.rejects(handle('rebuild old/tesla'), /machines alone|no working network/);
  Object.assign(box.env, aws.env);
  assert.equal((await box.json('ls old')).clusters[0].state, 'ready');

  configure(plainImage);
  await run(adopt);
  await run('scale old gpu=2');
  assert.equal((await aws.instances()).length, 5);
});

test("adopts one whose template is gone, and never takes a machine that has become another's", async (t) => {
  const { box, ids, session, handle, run, record } = await stage(t);
  box.configure(`clouds:\n  aws: {provider: aws, region: ${aws.region}}\n`);
  const [proposal] = (await handle(`${adopt} --cloud aws`)).proposals;
  assert.match(proposal.plan.notes.join('\n'), /not grown[^]*no template slurm/);
  await ec2.createTags({ Resources: [ids[1]], Tags: [{ Key: 'muster:cluster', Value: 'theirs' }] });
  await startOperation(session, proposal);
  assert.match(onDisk(session.store).operation(proposal.plan.id)!.message!, /belongs to another cluster/);
  assert.deepEqual(record().template.login, { user: 'ubuntu', key: '/k' });

  await run('power off old/front');
  await run('destroy old');
  const left = await aws.instances();
  assert.deepEqual(
    left.map((one) => [one.InstanceId, tagOf(one, 'muster:cluster')]),
    [[ids[1], 'theirs']],
  );
});

test('starts in the default VPC or in named subnets, with the keys that ElastiCluster has', async (t) => {
  const { box, handle, run } = await stage(t);
  const { routed, closed } = await foreignNetwork();
  const [{ VpcId }] = (await ec2.describeSubnets({ SubnetIds: [routed] })).Subnets!;
  const name = (id: string, Value: string) => ec2.createTags({ Resources: [id], Tags: [{ Key: 'Name', Value }] });
  await Promise.all([name(VpcId!, 'campus'), name(closed, 'inner')]);
  const template = (cloud: string, existing: string, pool: string) =>
    `{cloud: ${cloud}, image: ${plainImage}, login: {user: u, key: ${box.folder}/.ssh/id_ed25519}, network: {existing: ${existing}}, pools: {a: {count: 1, size: small, ${pool}}}}`;
  box.configure(`clouds:
  aws: {provider: aws, region: ${aws.region}}
  campus: {provider: aws, region: ${aws.region}, vpc: campus}
templates:
  plain: ${template('aws', 'default', 'security_groups: default, key_name: physics, public_ip: true')}
  named: ${template('campus', `[${routed}, inner]`, 'networks: inner, public_ip: true, disk: 20, disk_iops: 4000, spot: true, spot_price: 0.25, placement_group: tight')}
  astray: ${template('campus', '[default, iner]', 'key_name: other')}
`);
  await ec2.createKeyPair({ KeyName: 'other' });
  await assert.rejects(
    handle('up astray'),
    /no default subnets in the VPC campus[^]*Did you mean inner[^]*holds a different key/,
  );
  assert.match(
    (await run('up plain')).changes[0].text,
    /no port opened, but the security groups that it joins may let in/,
  );
  await run('up named');
  const nodeOf = async (cluster: string) =>
    (await aws.instances()).find((one) => tagOf(one, 'muster:cluster-name') === cluster)!;
  const plain = await nodeOf('plain');
  assert.equal(plain.KeyName, 'physics');
  assert.match(JSON.stringify(plain.NetworkInterfaces![0].Groups), /"GroupName":"default"/);
  assert.equal((await nodeOf('named')).SubnetId, closed);
  const { params }: any = aws.calls.findLast(({ action }) => action === 'RunInstances');
  assert.deepEqual(
    ['BlockDeviceMapping.1.Ebs.Iops', 'InstanceMarketOptions.SpotOptions.MaxPrice', 'Placement.GroupName'].map(
      (key) => params[key],
    ),
    ['4000', '0.25', 'tight'],
  );
});
