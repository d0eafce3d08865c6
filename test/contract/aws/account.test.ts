import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { promisify } from 'node:util';
import type { Network, Pool, Settings } from '../../../packages/core/src/model/template.ts';
import { namedImages } from '../../../packages/core/src/providers/aws/image-names.ts';
import { openAws } from '../../../packages/core/src/providers/aws/provider.ts';
import { aBatch, aCluster, aPool, aTemplate, aWatch, hastyClock, idsOf } from '../providers/fixtures.ts';
import { clientsFor } from '../../fakes/aws/clients.ts';
import { images, plainImage } from '../../fakes/aws/images.ts';
import { leftovers } from '../../fakes/aws/leftovers.ts';
import { startMoto } from '../../fakes/aws/moto.ts';
import { stageAws } from '../../fakes/aws/stage.ts';

const { aws, open, foreignNetwork } = await stageAws();
const source = new URL('../../../packages/core/src/providers/aws/', import.meta.url);

async function assertFaults(pools: Pool[], network: Network | undefined, patterns: RegExp[]) {
  await assert.rejects(open().resolve(aTemplate(pools, network)), (error: any) => {
    assert.equal(error.kind, 'invalid');
    assert.equal(error.message.split('\n').length, patterns.length + 1, error.message);
    for (const pattern of patterns) assert.match(error.message, pattern);
    return true;
  });
}

function setEnvironment(t: TestContext, changes: Record<string, string>) {
  Object.assign(process.env, changes);
  t.after(() => Object.assign(process.env, aws.env));
}

function fileWith(t: TestContext, text: string) {
  const folder = mkdtempSync(join(tmpdir(), 'muster-aws-'));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'config'), text);
  return join(folder, 'config');
}

test("finds each named image for both architectures, and only the publisher's newest", async () => {
  const pools = [...namedImages.keys()].flatMap((image, index) => [
    aPool(`x${index}`, { image }),
    aPool(`a${index}`, { image, sizes: ['c7g.large'] }),
  ]);
  const { resolution } = await open().resolve(aTemplate(pools));
  for (const [index, pool] of pools.entries()) {
    const image = images.find(({ id }) => id === resolution.pools[index].image)!;
    assert.equal(image.architecture, pool.name.startsWith('a') ? 'arm64' : 'x86_64');
    assert.ok(image.name.startsWith(pool.image === 'rocky-9' ? 'Rocky-9-EC2-Base-9.6' : pool.image), image.name);
  }
});

test('lists every fault of a template at once', () =>
  assertFaults(
    [
      aPool('a', { sizes: ['c5.lorge'] }),
      aPool('b', { sizes: ['c7g.large'], image: plainImage }),
      aPool('c', { sizes: ['c7g.large', 'c5.large'] }),
      aPool('d', { disk: { sizeGb: 8, type: null } }),
      aPool('g', { settings: { disk_iops: 8000 } }),
      aPool('e', { zone: 'eu-west-1z' }),
      aPool('f', { settings: { security_groups: ['default'] } }),
    ],
    undefined,
    [
      /a.size: .*Did you mean c5.large/,
      /b: .*built for x86_64/,
      /c.size: No single image/,
      /d: .*15 GB or more/,
      /g: .*500 IOPS for each GB, and this one has 15 GB/,
      /e.zone: /,
      /f.security_groups: .*network.existing/,
    ],
  ));

test('chooses a zone that offers the size, and refuses one that does not', async () => {
  const { InstanceTypeOfferings: offers = [] } = await aws.ec2.describeInstanceTypeOfferings({
    LocationType: 'availability-zone',
  });
  const inFirstZone = new Set(
    offers.filter(({ Location }) => Location === 'eu-west-1a').map(({ InstanceType }) => InstanceType),
  );
  const rare = offers.find(
    ({ InstanceType }) => !inFirstZone.has(InstanceType) && !InstanceType!.startsWith('mac'),
  )!.InstanceType!;
  const { resolution } = await open().resolve(aTemplate([aPool('a', { sizes: [rare] })]));
  const [{ zone }] = (resolution.details as any).network.subnets;
  assert.ok(offers.some(({ InstanceType, Location }) => InstanceType === rare && Location === zone));
  await assertFaults([aPool('a', { sizes: [rare], zone: 'eu-west-1a' })], undefined, [/eu-west-1a does not offer/]);
});

test('checks the subnets and groups that a template joins', async () => {
  const { closed } = await foreignNetwork();
  await assertFaults([aPool('a')], { kind: 'existing', ids: [closed, 'subnet-0badbad0'], sshFrom: [] }, [
    /no subnet subnet-0badbad0/,
  ]);
  await assertFaults(
    [
      aPool('a', { count: 8 }),
      aPool('b', { count: 4 }),
      aPool('c', { zone: 'eu-west-1c', settings: { security_groups: ['licenses'] } }),
    ],
    { kind: 'existing', ids: [closed], sshFrom: [] },
    [/b.count: .*3 more nodes/, /c.zone: None of the existing/, /Did you mean licences/],
  );
});

test("gives each error its kind, with AWS's code and request id, and no secret", async (t) => {
  process.env.AWS_MAX_ATTEMPTS = '1';
  t.after(() => delete process.env.AWS_MAX_ATTEMPTS);
  for (const [code, status, kind, message] of [
    ['RequestLimitExceeded', 503, 'throttled', 'Request limit exceeded.'],
    ['RequestExpired', 400, 'auth', 'Request has expired.'],
    ['UnauthorizedOperation', 403, 'auth', 'You are not authorized. Encoded authorization failure message: hunter2'],
    ['SignatureDoesNotMatch', 403, 'auth', 'The canonical string was x-amz-security-token:hunter2'],
    ['InvalidParameterValue', 400, 'invalid', 'No.'],
    ['InternalError', 500, 'unavailable', 'Oops.'],
  ] as const) {
    aws.faults.refuse('DescribeInstances', { code, status, message, times: 1 });
    await assert.rejects(open().machines(), (error: any) => {
      assert.equal(error.kind, kind);
      assert.match(
        error.message,
        new RegExp(`^Could not list the nodes in eu-west-1\\. .*\\(${code}, request [\\w-]+\\)\\. \\w`),
      );
      assert.doesNotMatch(error.message, /hunter2/);
      return true;
    });
  }
});

test('says how to get credentials when there are none', async (t) => {
  const config = fileWith(t, '[profile broken]\ncredential_process = false hunter2\n');
  setEnvironment(t, { AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '', AWS_CONFIG_FILE: config });
  await assert.rejects(open().identify(), {
    kind: 'auth',
    message: /There are no AWS credentials. Run `aws configure`/,
  });
  await assert.rejects(open({ profile: 'absent' }).machines(), { kind: 'auth', message: /profile absent is missing/ });
  await assert.rejects(
    open({ profile: 'broken' }).networks(),
    (error: any) => error.kind === 'auth' && !error.message.includes('hunter2'),
  );
  assert.deepEqual(aws.calls, []);
});

test("signs with the config's key before any other, and takes an odd region only with an endpoint", async (t) => {
  setEnvironment(t, { AWS_ENDPOINT_URL: '' });
  const context = { home: '', clock: hastyClock, secret: { id: 'AKIAFROMCONFIG', secret: 'hunter2' } };
  const opened = (settings: Settings) => openAws({ name: 'campus', provider: 'aws', settings }, context);
  assert.throws(() => opened({ region: 'RegionOne' }), /clouds.campus.region: .*like eu-west-1/);
  opened({ region: 'RegionOne', endpoint: aws.url });
  await opened({ region: aws.region, endpoint: aws.url }).machines();
  assert.match(aws.calls[0].headers.authorization, /Credential=AKIAFROMCONFIG\//);
});

test('prints nothing though there are a profile and keys, and lists without loading SSM', async (t) => {
  const script = `
    import { createRequire } from 'node:module';
    import { aws } from ${JSON.stringify(new URL('definition.ts', source))};
    const loaded = (name) => Object.keys(createRequire(process.cwd() + '/').cache).some((path) => path.includes(name));
    const before = loaded('@aws-sdk');
    const provider = await aws.open({ settings: { region: 'eu-west-1' } }, { clock: { now: Date.now, sleep: async () => {} } });
    await Promise.all([provider.identify(), provider.machines(), provider.networks()]);
    console.log(before, loaded('client-ec2'), loaded('client-ssm'));`;
  const config = fileWith(t, '[profile work]\naws_access_key_id = AKIAPROFILE\naws_secret_access_key = dummy\n');
  const env = { PATH: process.env.PATH, ...aws.env, AWS_PROFILE: 'work', AWS_CONFIG_FILE: config };
  const output = await promisify(execFile)(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script], {
    env,
  });
  assert.deepEqual({ ...output }, { stdout: 'false true false\n', stderr: '' });
  assert.deepEqual(
    aws.calls.map(({ headers }) => headers.authorization.includes('AKIATESTING')),
    [true, true, true],
  );
});

test('runs a cluster on plain moto, named by `endpoint`', async (t) => {
  const moto = await startMoto();
  t.after(() => moto.stop());
  const provider = open({ endpoint: moto.url });
  const cluster = await aCluster(
    provider,
    { name: 'moto', provider: 'aws', settings: {} },
    aTemplate([aPool('login', { image: plainImage, publicIp: true })]),
  );
  await provider.prepare(cluster, aWatch());
  idsOf(await provider.remove(cluster, idsOf(await provider.launch(cluster, aBatch(cluster, 'login', [1])))));
  await provider.tearDown(cluster, aWatch());
  assert.deepEqual([await leftovers(clientsFor(moto.url), { isPlainMoto: true }), aws.calls], [[], []]);
});

test('the caller is the ARN that proving the credentials gave, with no further call', async () => {
  const provider = open();
  assert.equal(provider.caller!(), undefined);
  const account = await provider.identify();
  assert.match(provider.caller!()!, new RegExp(`^arn:aws:(sts|iam)::${account}:`));
  assert.equal(aws.calls.length, 1);
});
