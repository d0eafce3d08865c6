import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test, type TestContext } from 'node:test';
import { answerLine } from '../../packages/core/src/app/answer.ts';
import { openSession } from '../../packages/core/src/app/session.ts';
import { fetchClaimed } from '../../packages/core/src/engine/cost/prices/fetch.ts';
import type { Session } from '../../packages/core/src/engine/session.ts';
import type { Cloud } from '../../packages/core/src/model/template.ts';
import { images } from '../fakes/aws/images.ts';
import { startPriceList } from '../fakes/aws/price-list.ts';
import { stageAws } from '../fakes/aws/stage.ts';
import { startRetailPrices } from '../fakes/azure/retail-prices.ts';
import { stageAzure } from '../fakes/azure/stage.ts';
import { startCloudscale } from '../fakes/cloudscale/server.ts';
import { startOpenNebula } from '../fakes/opennebula/server.ts';
import { startFront } from '../fakes/openstack/front.ts';
import { aStandIn } from '../fakes/openstack/stand-in/server.ts';
import { eventually, Sandbox } from '../support/sandbox.ts';

const { aws, foreignNetwork } = await stageAws();
const { azure } = await stageAzure();

const keysOf = ({ provider, settings }: Omit<Cloud, 'name'>) => ({ provider, ...settings });
const onAws = { provider: 'aws', region: aws.region };

/** The commands in this process, on one cloud, with a template `lab` of one pool. */
function userOf(t: TestContext, cloud: object, template: object = {}) {
  const sandbox = new Sandbox(t);
  const { folder, home } = sandbox;
  async function answer(line: string, pool: object = { size: 'small' }): Promise<any> {
    const login = { user: 'ubuntu', key: join(folder, '.ssh', 'id_ed25519') };
    const lab = { cloud: 'main', image: 'ubuntu-24.04', login, ...template, pools: { compute: { count: 1, ...pool } } };
    sandbox.configure(JSON.stringify({ clouds: { main: cloud }, templates: { lab } }));
    const locations = { home, namedConfig: join(folder, 'muster.yaml'), usualConfigs: [] };
    const session: Session = {
      ...openSession({ actor: 'test', runnerScript: '', locations }),
      launchPricer: (of, slots) => fetchClaimed(session, of, slots, t.signal),
    };
    return answerLine(session, line);
  }
  return {
    sizes: async (flags = '') => (await answer(`sizes ${flags}`)).report.json,
    settled: async (pool: object) => (await answer('up lab', pool)).proposals[0].plan.cluster.resolution.pools[0].types,
  };
}

const typesOf = ({ sizes }: any): string[] => sizes.map(({ type }: any) => type);

test("AWS's types are priced by one reading of the list, and held to the quotas and the Free plan", async (t) => {
  const list = await startPriceList();
  process.env.AWS_ENDPOINT_URL_PRICING = list.url;
  t.after(() => (delete process.env.AWS_ENDPOINT_URL_PRICING, list.stop()));
  const user = userOf(t, onAws);
  aws.account.quotas = { gpu: 8 };
  const { sizes, withoutQuota } = await user.sizes();
  assert.deepEqual(
    sizes.slice(0, 3).map(({ hourly }: any) => hourly?.amount),
    [0.0228, 0.096, undefined],
  );
  assert.deepEqual([sizes[0].type, sizes[0].caveat, sizes[1].type], ['t3.small', 'burstable', 'c5.large']);
  const { gpus, quota, localNvmeGb, zones } = sizes.find(({ type }: any) => type === 'g4dn.xlarge');
  assert.deepEqual([gpus, quota, localNvmeGb], [{ count: 1, vendor: 'nvidia', model: 'T4', memoryGb: 16 }, 2, 125]);
  assert.ok(zones.includes('eu-west-1a') && withoutQuota > 0 && !typesOf({ sizes }).includes('g4dn.4xlarge'));

  const asked = list.calls.length;
  aws.account.beNew();
  const free = await user.sizes('--all');
  assert.ok(typesOf(free).includes('t3.small') && !typesOf(free).includes('c5.large'));
  assert.match(free.warnings.join(), /Free plan/);
  assert.equal(list.calls.length, asked);
});

test('on AWS a wish with no prices gets the smallest ordinary types', async (t) => {
  const user = userOf(t, onAws);
  for (const type of await user.settled({ size: { cpus: 16, memory: 64 } })) assert.match(type, /^m\d[a-z]?\.4xlarge$/);
  assert.deepEqual(await user.settled({ size: { gpu: 't4', gpus: 2 }, spot: true }), ['g4dn.12xlarge']);
});

test("on AWS a wish follows the image's architecture, and the zone of a subnet that exists", async (t) => {
  const image = images.find(({ architecture }) => architecture === 'arm64')!.id;
  const { closed } = await foreignNetwork();
  const user = userOf(t, onAws, { network: { existing: closed } });
  const types = await user.settled({ size: { cpus: 8 }, image });
  const { sizes } = await user.sizes('--arch arm64');
  for (const type of types) assert.ok(sizes.find((size: any) => size.type === type).zones.includes('eu-west-1b'));
});

test("Azure's sizes have their GPUs and prices, and a wish goes where a new subscription has quota", async (t) => {
  const list = await startRetailPrices(azure.tls);
  t.after(() => list.stop());
  const user = userOf(t, { provider: 'azure', ...azure.settings, price_endpoint: list.url, currency: 'EUR' });
  const { sizes } = await user.sizes();
  assert.deepEqual(
    sizes.slice(0, 3).map(({ type, hourly }: any) => `${type} ${hourly.amount} ${hourly.currency}`),
    ['Standard_B2als_v2 0.02 EUR', 'Standard_D2s_v6 0.06 EUR', 'Standard_D4s_v5 0.115 EUR'],
  );
  assert.deepEqual(typesOf(await user.sizes('--gpu tesla-t4')), ['Standard_NC4as_T4_v3', 'Standard_NC8as_T4_v3']);
  assert.deepEqual(await user.settled({ size: { cpus: 4 } }), ['Standard_D4s_v5']);
  assert.deepEqual(await user.settled({ size: { cpus: 4 }, fabric: true }), ['Standard_HB120rs_v3']);

  azure.faults.subscription.playNew();
  azure.faults.subscription.register();
  assert.ok(!typesOf(await user.sizes('--all')).includes('Standard_B2s'));
  assert.ok(typesOf(await user.sizes()).every((type) => /_B\d+m?s$|s_v6$/.test(type)));
  assert.deepEqual(await user.settled({ size: { cpus: 4 } }), ['Standard_D4s_v6']);
});

test("OpenStack's GPUs are read from the flavors' aliases, and a flavor that cannot boot is passed over", async (t) => {
  const project = await aStandIn();
  const front = await startFront({ after }, project.backend);
  const add = (name: string, extra_specs: object, disk = 40) =>
    project.world.add('flavors', { id: name, name, vcpus: 8, ram: 16_384, disk, extra_specs });
  add('g1', { 'pci_passthrough:alias': 'mlx5:1, nvidia-a100-80gb:2' });
  add('g1.t4', { 'resources:VGPU': '1' });
  add('ib', { 'pci_passthrough:alias': 'mlx5:1' });
  add('bare', {}, 0);
  add('plain', {});
  project.world.knobs.quotas.cores = 20;
  const user = userOf(t, keysOf(front.cloudFor(project.login)));
  const { sizes } = await user.sizes('--gpu any');
  assert.deepEqual(
    sizes.map(({ gpus, caveat, quota }: any) => [gpus.count, gpus.model, gpus.memoryGb, caveat, quota]),
    [
      [1, 'T4', null, 'partial-gpu', 2],
      [2, 'A100', 80, null, 2],
    ],
  );
  assert.deepEqual(await user.settled({ size: { cpus: 5 } }), ['plain']);
  assert.deepEqual(await user.settled({ size: { cpus: 5 }, disk: 50 }), ['bare', 'plain']);
});

test('OpenNebula gives the very shape, within its quota', async (t) => {
  const one = await startOpenNebula();
  t.after(() => one.stop());
  Object.assign(process.env, one.env);
  Object.assign(one.world.quotas.group, { 'VM CPU': 7 });
  const user = userOf(t, { provider: 'opennebula', ...one.settings });
  const { sizes, withoutQuota } = await user.sizes('--cpus 3 --memory 5');
  assert.deepEqual(
    [sizes.map(({ type, quota }: any) => `${type} ${quota}`), withoutQuota],
    [['3x5120 2', '4x8192 1'], 1],
  );
});

test('the built program fetches prices in the background, keeps currencies apart and reports a cloud that fails', async (t) => {
  const [list, swiss] = await Promise.all([startRetailPrices(azure.tls), startCloudscale()]);
  t.after(() => list.stop());
  t.after(() => swiss.stop());
  const clouds = {
    london: { provider: 'azure', ...azure.settings, price_endpoint: list.url },
    zurich: { ...keysOf(swiss.cloud), currency: 'CHF', prices: { 'flex-8-4': 0.08, 'plus-8-4': 0.3 } },
    broken: { provider: 'demo', fail: 'credentials' },
  };
  const user = new Sandbox(t, JSON.stringify({ clouds }), { ...azure.env, ...swiss.env });
  await eventually(async () => {
    const { stdout, stderr } = await user.run('sizes --cpus 4', 3);
    assert.match(stdout, /D4s_v5 .* 0\.23 USD\n.*flex-8-4 .* 0\.08 CHF\n.*plus-8-4 .* 0\.30 CHF\n.* unknown/);
    assert.ok(
      stdout.split('\n').every((line) => line.length <= 80),
      stdout,
    );
    assert.match(stderr, /broken refuses the credentials/);
  });
  await user.run('sizes --cloud broken', 1);
});
