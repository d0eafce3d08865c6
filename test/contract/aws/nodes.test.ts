import assert from 'node:assert/strict';
import { test } from 'node:test';
import { aBatch, aPool, aTemplate, idsOf, verdicts } from '../providers/fixtures.ts';
import { plainImage } from '../../fakes/aws/images.ts';
import { stageAws } from '../../fakes/aws/stage.ts';

const { aws, open, prepared } = await stageAws();
const { ec2, faults } = aws;

const tagsOf = ({ Tags = [] }: any) => Object.fromEntries(Tags.map(({ Key, Value }: any) => [Key, Value]));
const states = async () => (await aws.instances()).map(({ State }) => State!.Name);
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

async function running(count: number, changes = {}) {
  const cluster = await prepared(aTemplate([aPool('compute', { publicIp: true, ...changes })]));
  return { cluster, ids: idsOf(await open().launch(cluster, aBatch(cluster, 'compute', upTo(count)))) };
}

test('launches tagged, hardened nodes, and names them afterwards', async () => {
  const { cluster, ids } = await running(2, {
    disk: { sizeGb: 40, type: null },
    userData: '#cloud-config\n# é\n',
    tags: { team: 'chem' },
  });
  const tags = {
    'muster:cluster': cluster.id,
    'muster:cluster-name': 'my_lab',
    'muster:pool': 'compute',
    'muster:numbers': '1-2',
    team: 'chem',
    Name: 'my_lab-compute',
  };
  const [instance] = await aws.instances();
  assert.deepEqual(
    [tagsOf(instance), instance.MetadataOptions!.HttpTokens, instance.KeyName],
    [tags, 'required', `muster-${cluster.id}`],
  );
  assert.equal(instance.BlockDeviceMappings![0].Ebs!.DeleteOnTermination, true);
  const [volume] = (await ec2.describeVolumes()).Volumes!;
  assert.deepEqual([tagsOf(volume), volume.Size, volume.VolumeType], [tags, 40, 'gp3']);
  const { UserData } = await ec2.describeInstanceAttribute({ InstanceId: ids[0], Attribute: 'userData' });
  assert.equal(Buffer.from(UserData!.Value!, 'base64').toString(), '#cloud-config\n# é\n');
  // moto keeps neither of these faithfully, so only the request shows them.
  const { params } = aws.calls.find(({ action }) => action === 'RunInstances')!;
  assert.deepEqual(
    [params['BlockDeviceMapping.1.Ebs.Encrypted'], params['TagSpecification.3.ResourceType']],
    ['true', 'network-interface'],
  );

  await open().label!(cluster, (await open().machines(cluster))[1]);
  idsOf(await open().launch(cluster, aBatch(cluster, 'compute', [9])));
  assert.deepEqual(
    (await aws.instances()).map((each) => tagsOf(each).Name),
    ['my_lab-compute', 'my_lab-compute002', 'my_lab-compute009'],
  );
  assert.deepEqual(
    (await open().machines(cluster)).map(({ labelled }) => labelled),
    [false, true, true],
  );
});

test('asks for an instance profile by name or by ARN, and for no key if there is none', async () => {
  const arn = 'arn:aws:iam::123456789012:instance-profile/muster-b';
  const cluster = await prepared(
    aTemplate([
      aPool('a', { settings: { instance_profile: 'muster-a' } }),
      aPool('b', { settings: { instance_profile: arn } }),
    ]),
  );
  for (const pool of ['a', 'b']) {
    assert.deepEqual(verdicts(await open().launch({ ...cluster, publicKey: null }, aBatch(cluster, pool, [1]))), [
      'rejected invalid',
    ]);
  }
  const [byName, byArn] = aws.calls.filter(({ action }) => action === 'RunInstances').map(({ params }) => params);
  assert.deepEqual(
    [byName['IamInstanceProfile.Name'], byArn['IamInstanceProfile.Arn'], byName.KeyName],
    ['muster-a', arn, undefined],
  );
});

test('says plainly that a spot node cannot be powered off', async () => {
  const { cluster, ids } = await running(1, { spot: true });
  const [outcome] = await open().power(cluster, ids, 'off');
  assert.match(outcome.status === 'rejected' ? outcome.fault.message : '', /spot node cannot be powered off/);
  assert.deepEqual(
    (await aws.instances()).map((each) => [each.InstanceLifecycle, each.State!.Name]),
    [['spot', 'running']],
  );
});

test('lists machines with damaged tags and terminated ones, but no stranger', async () => {
  const { cluster, ids } = await running(3);
  await ec2.createTags({ Resources: [ids[0]], Tags: [{ Key: 'muster:numbers', Value: 'oops' }] });
  await ec2.deleteTags({ Resources: [ids[1]], Tags: [{ Key: 'muster:pool' }] });
  await ec2.terminateInstances({ InstanceIds: [ids[2]] });
  const [stranger] = (await ec2.runInstances({ ImageId: plainImage, MinCount: 1, MaxCount: 1 })).Instances!;
  assert.deepEqual(verdicts(await open().remove(cluster, [stranger.InstanceId!])), ['rejected invalid']);
  const machines = await open().machines();
  assert.deepEqual(
    machines.map(({ pool, number, state }) => `${pool} ${number} ${state}`),
    ['compute 0 running', 'unknown 0 running', 'compute 3 gone'],
  );
  assert.match(machines[2].reason!, /UserInitiatedShutdown/);
  assert.equal((await aws.instances()).length, 3);
});

test('reads past an empty page, and fails if a later page does', async () => {
  const { cluster, ids } = await running(5);
  faults.pageSize = 2;
  assert.deepEqual(
    (await open().machines(cluster)).map(({ id }) => id),
    ids,
  );
  faults.refuse('DescribeInstances', { code: 'Unavailable', status: 503, skip: 2 });
  await assert.rejects(open().machines(cluster), { kind: 'unavailable' });
});

test('tells a refused launch from one that may have happened', async () => {
  const { cluster } = await running(0);
  const launch = async (number: number, provider = open()) => {
    const [verdict] = verdicts(await provider.launch(cluster, aBatch(cluster, 'compute', [number])));
    faults.clear();
    return [verdict, (await open().machines(cluster)).filter((machine) => machine.number === number).length];
  };
  faults.refuse('RunInstances', { code: 'VcpuLimitExceeded' });
  assert.deepEqual(await launch(1), ['rejected quota', 0]);
  faults.refuse('RunInstances', { code: 'InternalError', status: 500 });
  assert.deepEqual(await launch(2), ['unknown unavailable', 0]);
  faults.lose('RunInstances', { times: 1 });
  assert.deepEqual(await launch(3), ['accepted', 1]);
  faults.lose('RunInstances', { times: 1 });
  faults.refuse('RunInstances', { code: 'VcpuLimitExceeded' });
  assert.deepEqual(await launch(4), ['unknown quota', 1]);
});

test('gives up on a launch that hangs, and calls it unknown', async (t) => {
  const { cluster } = await running(0);
  process.env.AWS_MAX_ATTEMPTS = '1';
  t.after(() => delete process.env.AWS_MAX_ATTEMPTS);
  faults.hang('RunInstances');
  // On a slow machine, the look at the stack that comes first can run out of time too.
  aws.calls.length = 0;
  let outcomes;
  for (let ms = 500; aws.count('RunInstances') === 0 && ms < 60_000; ms *= 2)
    outcomes = await open({}, ms).launch(cluster, aBatch(cluster, 'compute', [1]));
  assert.deepEqual([verdicts(outcomes), await states()], [['unknown unavailable'], ['running']]);
});

test('calls a token that was used for something else unknown', async () => {
  const { cluster } = await running(0);
  const batch = aBatch(cluster, 'compute', [1]);
  idsOf(await open().launch(cluster, batch));
  assert.deepEqual(verdicts(await open().launch(cluster, { ...batch, numbers: [2] })), ['unknown conflict']);
  assert.deepEqual(await states(), ['running']);
});

test('works around machines that fail a whole call', async () => {
  const { cluster, ids } = await running(5);
  const provider = open();
  await provider.machines(cluster);
  await ec2.terminateInstances({ InstanceIds: [ids[1]] });
  faults.refuse('StopInstances', { code: 'IncorrectInstanceState', message: 'One of them is busy.', times: 1 });
  assert.deepEqual(verdicts(await provider.power(cluster, ids, 'off')), [
    'accepted',
    'rejected conflict',
    'accepted',
    'accepted',
    'accepted',
  ]);
  assert.deepEqual(await states(), ['stopped', 'stopped', 'stopped', 'stopped']);

  await ec2.modifyInstanceAttribute({ InstanceId: ids[0], DisableApiTermination: { Value: true } });
  assert.deepEqual(verdicts(await provider.remove(cluster, ids)), [
    'rejected conflict',
    'accepted',
    'accepted',
    'accepted',
    'accepted',
  ]);
  assert.deepEqual(await states(), ['stopped']);
});

test('does not take a new machine that EC2 denies for a deleted one', async () => {
  const { cluster, ids } = await running(2);
  faults.refuse('TerminateInstances', {
    code: 'InvalidInstanceID.NotFound',
    message: `The instance ID '${ids[0]}' does not exist`,
    times: 1,
  });
  assert.deepEqual(verdicts(await open().remove(cluster, ids)), ['rejected unavailable', 'accepted']);
  faults.lose('StopInstances');
  assert.deepEqual(verdicts(await open().power(cluster, [ids[0]], 'off')), ['unknown unavailable']);
  assert.deepEqual(await states(), ['stopped']);
});

test('takes no more calls for many nodes than for one', async () => {
  const { cluster } = await running(0);
  aws.calls.length = 0;
  const provider = open();
  const ids = idsOf(await provider.launch(cluster, aBatch(cluster, 'compute', upTo(50))));
  assert.deepEqual(
    (await provider.machines(cluster)).map(({ number }) => number),
    upTo(50),
  );
  idsOf(await provider.remove(cluster, ids));
  assert.deepEqual(
    aws.calls.map(({ action }) => action),
    ['DescribeStacks', 'RunInstances', 'DescribeInstances', 'TerminateInstances'],
  );
  assert.deepEqual(await states(), []);
});

test('waits for a group or a key pair that EC2 does not know yet, but not for ever', async () => {
  const cluster = await prepared();
  for (const code of ['InvalidGroup.NotFound', 'InvalidKeyPair.NotFound'])
    faults.refuse('RunInstances', { code, times: 2 });
  assert.deepEqual(verdicts(await open().launch(cluster, aBatch(cluster, 'compute', [1]))), ['accepted']);
  faults.refuse('RunInstances', { code: 'InvalidKeyPair.NotFound' });
  assert.deepEqual(verdicts(await open().launch(cluster, aBatch(cluster, 'compute', [2]))), ['rejected invalid']);
});

test('numbers the nodes of one launch on a server that gives all the same index', async () => {
  const cluster = await prepared();
  faults.equalLaunchIndexes = true;
  const ids = idsOf(await open().launch(cluster, aBatch(cluster, 'compute', [2, 3, 7])));
  const numbers = new Map((await open().machines(cluster)).map(({ id, number }) => [id, number]));
  assert.deepEqual([ids.map((id) => numbers.get(id)), aws.count('RunInstances')], [[2, 3, 7], 1]);
});

test("takes the Free plan's refusal and the server's lack of capacity as reasons to try another size", async () => {
  const cluster = await prepared(aTemplate([aPool('compute', { sizes: ['c5.large'] })]));
  const launched = async () => verdicts(await open().launch(cluster, aBatch(cluster, 'compute', [1])));
  faults.refuse('RunInstances', { code: 'Server.InsufficientInstanceCapacity', status: 500, times: 1 });
  assert.deepEqual(await launched(), ['rejected capacity']);
  faults.refuse('RunInstances', { code: 'InvalidParameterCombination', times: 1 });
  assert.deepEqual(await launched(), ['rejected invalid']);
  aws.account.isOnFreePlan = true;
  assert.deepEqual(await launched(), ['rejected capacity']);
});
