import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseConfig } from '../../../config/parse.ts';
import { nodesOf } from '../../../model/node.ts';
import { inventoryOf } from '../ansible/inventory.ts';
import { digestOfServers } from '../ansible/servers.ts';
import { withSoftwareSteps } from './extend.ts';
import { describeNetwork } from './network.ts';
import { planSetup, withSetup } from './setup.ts';
import { withMountsDue, withUnmounting } from './unmount.ts';

const places = {
  aws: { region: 'eu-west-1' },
  cloudscale: { zone: 'lpg1' },
  opennebula: {},
  demo: {},
};
const office = { ssh_from: ['203.0.113.0/24'] };

/** A cluster of a public `login` and a private `compute` node, both set up. */
function factsOf(provider: keyof typeof places, keys: object = {}, login: object = { groups: ['common'] }): any {
  const node = { count: 1, size: 'small' };
  const pools = { login: { ...node, public_ip: true, ...login }, compute: node };
  const lab = { cloud: 'a', image: 'debian-13', login: { user: 'u', key: 'k' }, network: office, pools, ...keys };
  const text = JSON.stringify({ clouds: { a: { provider, ...places[provider] } }, templates: { lab } });
  const { templates, clouds, problems } = parseConfig(text, '/muster.yaml');
  assert.deepEqual(problems, []);
  const wanted = ['login', 'compute'].map((pool) => ({ pool, number: 1 }));
  const readiness = { configured: ['login', 'compute'], failure: null };
  return {
    cluster: {
      id: 'id',
      name: 'lab',
      cloud: clouds[0],
      template: templates[0],
      resolution: { pools: [] },
      wanted,
      readiness,
      lastOperation: null,
    },
    inventory: { machines: wanted.map((one) => ({ ...one, id: one.pool, clusterId: 'id', state: 'running' })) },
  };
}

const draftOf = ({ cluster }: any, kind: string): any => ({
  cluster,
  stages: [[{ kind }]],
  changes: [],
  notes: [],
  result: '',
  scope: { pools: [], nodes: [] },
});
const planned = (facts: any, kind = 'launch') => withSetup(draftOf(facts, kind), facts, false);
const firewalls = (facts: any) =>
  planned(facts).changes.flatMap(({ subject, text }) => (subject === 'firewall' ? text : []));
const network = ({ cluster }: any) => describeNetwork(cluster).text;

test('a plan promises a firewall only on the nodes that its setup puts one on', () => {
  const rules = "let in only the cluster's networks and SSH from 203.0.113.0/24";
  assert.deepEqual(firewalls(factsOf('aws')), []);
  assert.deepEqual(firewalls(factsOf('opennebula')), [`on login: ${rules}`]);
  assert.deepEqual(firewalls(factsOf('opennebula', { network: { ...office, existing: 'campus' } })), [
    `on login, compute: ${rules}`,
  ]);
  assert.deepEqual(firewalls(factsOf('cloudscale', { network: { ...office, existing: 'ours' } })), [
    `on login: ${rules}`,
  ]);
  assert.match(network(factsOf('cloudscale')), /all ports of login are open to the internet until they are set up$/);

  const own = { setup: { playbook: 'site.yml' } };
  const unlisted = factsOf('cloudscale', { setup: { ...own.setup, elasticluster: true } }, {});
  unlisted.cluster.template.pools[1].groups = ['work'];
  for (const facts of [
    factsOf('cloudscale', {}, {}),
    factsOf('cloudscale', own, { image: 'windows-2025' }),
    unlisted,
  ]) {
    assert.deepEqual(firewalls(facts), []);
    assert.match(network(facts), /all ports of login are open to the internet$/);
  }
  assert.match(network(factsOf('cloudscale', { vars: { firewall_enabled: 'no' } })), /open to the internet$/);
});

/** The plan of a command with these stages, as the setup extends it. */
function extended(facts: any, stages: object[][], setup: boolean, before = facts) {
  const first = { ...draftOf(facts, ''), stages };
  return withSoftwareSteps(first, { facts: before, first, options: { setup } } as any);
}

test('no node starts with every port open, unless its pool turns the firewall off', async () => {
  const start = (facts: any, pool: string, setup = true) => extended(facts, [[{ kind: 'launch', pool }]], setup);
  const joined = { network: { ...office, existing: 'campus' } };
  for (const [facts, pool, setup, message] of [
    [factsOf('cloudscale', {}, {}), 'login', true, /cloudscale.ch has no firewall.\n  login: Add `groups: \[common\]`/],
    [factsOf('cloudscale', { network: {} }, {}), 'login', false, /login: Add .*and leave out --no-setup/],
    [factsOf('cloudscale'), 'login', false, /login: Leave out --no-setup.*\n.*firewall_enabled: false/],
    [factsOf('cloudscale', {}, { image: 'windows-2025' }), 'login', true, /no firewall on Windows/],
    [factsOf('opennebula', {}, {}), 'login', true, /default security group.*\n  login: Add/],
    [factsOf('opennebula', joined, {}), 'compute', true, /\n  compute: Add/],
  ])
    await assert.rejects(start(facts, pool, setup), { kind: 'refused', message });

  for (const [facts, pool] of [
    [factsOf('aws', {}, {}), 'login'],
    [factsOf('cloudscale', {}, {}), 'compute'],
    [factsOf('cloudscale', {}, { vars: { firewall_enabled: false } }), 'login'],
    [factsOf('opennebula', { network: { existing: 'campus' } }, {}), 'compute'],
  ])
    assert.deepEqual((await start(facts, pool)).stages, [[{ kind: 'launch', pool }]]);
});

test('an ssh_from that is edited with --no-setup is left for the next setup', async () => {
  const edited = factsOf('cloudscale', { network: { ssh_from: ['192.0.2.0/24'] } });
  const { cluster } = await extended(edited, [[{ kind: 'update' }]], false, factsOf('cloudscale'));
  assert.deepEqual(cluster.readiness?.configured, ['compute']);
});

test('in joined networks, the firewall knows the other nodes by their addresses', () => {
  const { cluster, inventory } = factsOf('opennebula', { network: { ...office, existing: 'campus' } });
  const nodes = inventory.machines.map((machine: any, index: number) => ({
    ...machine,
    name: machine.pool,
    privateIp: `10.${index}.0.5`,
    publicIp: index === 0 ? '192.0.2.5' : null,
  }));
  const { all }: any = inventoryOf({ cluster, nodes, fresh: [], routeTo: () => ({ host: '', options: [] }) });
  assert.deepEqual(all.vars.muster_firewall, {
    pools: ['login', 'compute'],
    ssh_from: office.ssh_from,
    subnets: [],
    nodes: ['192.0.2.5', '10.0.0.5', '10.1.0.5'],
  });
});

test('an edited ssh_from needs a setup of the nodes that enforce it, and of no others', () => {
  const moved = { network: { ssh_from: ['192.0.2.0/24'] } };
  const after = (provider: keyof typeof places) => {
    const { stages, cluster } = withSetup(draftOf(factsOf(provider, moved), 'update'), factsOf(provider), false);
    return [stages.flat().map(({ kind }) => kind), cluster.readiness?.configured];
  };
  assert.deepEqual(after('opennebula'), [['update', 'setup'], ['compute']]);
  assert.deepEqual(after('aws'), [['update'], ['login', 'compute']]);
  // A setup changes no security group, so its record must not say that it has.
  const taken = (provider: keyof typeof places) =>
    planSetup(factsOf(provider), factsOf(provider, moved).cluster.template).cluster.template.network.sshFrom;
  assert.deepEqual([taken('cloudscale'), taken('opennebula')], [moved.network.ssh_from, office.ssh_from]);
});

test('no machine is started for a setup that the cloud would not let in', () => {
  const first = (provider: keyof typeof places, keys = {}) =>
    planned({ ...factsOf(provider, { network: {}, ...keys }), inventory: { machines: [] } }).stages.length;
  assert.throws(() => first('aws'), { kind: 'config', message: /ssh_from is empty.*--no-setup/ });
  assert.deepEqual([first('aws', { proxy_command: 'x' }), first('cloudscale'), first('demo')], [2, 2, 2]);
});

test('a Slurm with a hole is not set up for a user without sudo, but its cluster can shrink', () => {
  const slurm = (vars: object, keys = {}) =>
    factsOf('aws', { image: 'ubuntu-22.04', vars, ...keys }, { groups: ['slurm_master'] });
  const users_accounts = [{ name: 'ada', sudo: 'yes' }, { name: 'ben' }, { name: 'cy', sudo: 'no' }];
  const holed = slurm({ users_accounts });
  const message = /ubuntu-22\.04, in login, would let ben, cy become root.*CVE-2022-29500.*Use ubuntu-24\.04/;
  assert.throws(() => planned(holed), { kind: 'config', message });
  assert.throws(() => planSetup(holed, undefined), { message });
  assert.throws(() => withSetup({ ...draftOf(holed, 'update'), reconfigures: true }, holed, false), { message });
  assert.throws(() => planned(slurm({ users_accounts }, { image: 'rocky-9' })), /CVE-2023-41914/);

  for (const { stages } of [
    planned(holed, 'remove'),
    planned(slurm({ users_accounts: users_accounts.slice(0, 1) })),
    planned(slurm({ users_accounts, slurm_patched: true })),
    planned(slurm({ users_accounts }, { image: 'ubuntu-24.04' })),
    planned(slurm({ users_accounts }, { setup: { playbook: 'site.yml' } })),
  ])
    assert.equal(stages.at(-1)?.[0]?.kind, 'setup');
});

/** A controller and a worker, which the built-in playbook has set up. */
function slurmFacts(): any {
  const node = { count: 1, size: 'small' };
  const pools = {
    login: { ...node, public_ip: true, groups: ['slurm_master'] },
    compute: { ...node, groups: ['slurm_worker'] },
  };
  const facts = factsOf('aws', { pools });
  facts.cluster.readiness.servers = digestOfServers(
    facts.cluster.template,
    nodesOf(facts.cluster, facts.inventory.machines),
  );
  return facts;
}
const plannedFor = (facts: any, step: object) => withSetup({ ...draftOf(facts, ''), stages: [[step]] }, facts, false);

test('a plan says when its setup reaches every node', () => {
  const facts = slurmFacts();
  const text = (step: object) => plannedFor(facts, step).changes.at(-1)!.text;
  assert.match(text({ kind: 'launch', pool: 'compute' }), /join each as it answers/);
  assert.match(text({ kind: 'remove', pool: 'compute' }), /update the list of nodes/);
  assert.match(text({ kind: 'rename', nodes: [{ pool: 'login' }] }), /on every node/);
  assert.match(text({ kind: 'remove', pool: 'login' }), /on every node/);
  delete facts.cluster.readiness.servers;
  assert.match(text({ kind: 'launch', pool: 'compute' }), /on every node/);
});

test('a node that is given a volume is set up again, so that the volume is mounted', () => {
  const step = { kind: 'equip', volumes: [{ node: { pool: 'compute', number: 1 } }] };
  assert.deepEqual(plannedFor(slurmFacts(), step).cluster.readiness!.configured, ['login']);
});

test('an `up` unmounts a file system that an earlier update dropped and left mounted', () => {
  const facts = factsOf('aws', { filesystems: { data: { mount: '/data' } } });
  const draft: any = { cluster: facts.cluster, stages: [], changes: [], result: '' };
  const stagesWith = (names: string[], disconnects: boolean) => {
    const volumes = names.map((name) => ({ name, clusterId: 'id', shared: { connected: true } }));
    return withUnmounting(draft, { ...facts, inventory: { ...facts.inventory, volumes } }, disconnects).stages;
  };
  assert.deepEqual([stagesWith(['data'], true), stagesWith(['data', 'old'], false)], [[], []]);
  const pools = ['login', 'compute'];
  assert.deepEqual(stagesWith(['data', 'old'], true), [
    [{ kind: 'unmount', machines: pools, kept: pools.map((pool) => ({ pool, path: '/data' })) }],
  ]);
});

test('an edit of a file system stays due on its nodes, in case the update goes no further', () => {
  const mounting = (keys: object) =>
    factsOf('aws', { filesystems: { data: { mount: '/data', pools: ['compute'], ...keys } } }, {});
  const draft: any = { cluster: mounting({ read_only: true }).cluster };
  const { staleMounts, readiness } = withMountsDue(draft, mounting({})).cluster;
  assert.deepEqual([staleMounts, readiness?.configured], [['compute'], ['login']]);
});
