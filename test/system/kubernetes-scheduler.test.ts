import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { openKubernetes } from '../../packages/core/src/schedulers/kubernetes.ts';
import { objectsOn } from '../fakes/kubernetes/objects.ts';
import { startApiServer, strangersToken, token } from '../fakes/kubernetes/server.ts';
import { aNode, around } from '../e2e/draining/surroundings.ts';
import { eventually } from '../support/sandbox.ts';

const server = await startApiServer({ after });
const folder = mkdtempSync(join(tmpdir(), 'muster-kubeconfig-'));
after(() => rmSync(folder, { recursive: true }));
const [one, two] = [aNode(1), aNode(2)];

function write(name: string, text: string): string {
  writeFileSync(join(folder, name), text, { mode: 0o700 });
  return join(folder, name);
}

const open = (text = server.kubeconfig(), surroundings = around([one, two])) =>
  openKubernetes({ kind: 'kubernetes', kubeconfig: write('config', text) }, surroundings);
const membersWith = async (text: string) => (await open(text)).members();
const plugin = (script: string) => {
  write('plugin', `#!/bin/sh\n${script}`);
  return server.kubeconfig({ exec: { command: './plugin', apiVersion: 'client.authentication.k8s.io/v1' } });
};

test('only pods that would be evicted make a node busy, and each says how it holds the node', async (t) => {
  const kube = objectsOn(server, t);
  await Promise.all([kube.addNode('a', { id: 'i-1' }), kube.addNode('b', { id: 'i-2' })]);
  await kube.addPod('agent', 'a', { owner: 'DaemonSet' });
  await kube.addPod('static', 'a', { owner: 'Node' });
  await kube.addPod('done', 'a', { phase: 'Succeeded' });
  await kube.addPod('bare', 'b', { owner: '' });
  await kube.addPod('twice', 'b');
  await Promise.all([kube.addBudget('first', 'twice'), kube.addBudget('second', 'twice')]);
  const scheduler = await open();
  assert.deepEqual(await scheduler.members(), [
    { name: 'a', node: 'compute001', state: 'idle', holders: [], open: true },
    {
      name: 'b',
      node: 'compute002',
      state: 'busy',
      holders: ['pod default/bare (no controller)', 'pod default/twice'],
      evictable: ['pod default/twice'],
      open: true,
    },
  ]);
  assert.deepEqual(Object.fromEntries(await scheduler.holders([one, two])), {
    compute002: [
      'pod default/bare (no controller), which is left to finish',
      'pod default/twice, which cannot be evicted while it has more than one disruption budget',
    ],
  });
  // A pod that had been evicted would be stopping by now.
  assert.match((await scheduler.holders([two])).get('compute002')![0]!, /bare .*left to finish/);
  assert.equal((await scheduler.members())![1]!.open, undefined);
});

test('a pod on a node that is not Ready holds it only for its grace period', async (t) => {
  const kube = objectsOn(server, t);
  await kube.addNode('a', { id: 'i-1', ready: false });
  await kube.addPod('stuck', 'a', { grace: 1 });
  const scheduler = await open();
  assert.equal((await scheduler.holders([one])).size, 1);
  await eventually(async () => assert.equal((await scheduler.holders([one])).size, 0));
  assert.deepEqual(await kube.pods(), ['stuck']);
});

test("undoing leaves someone else's cordon", async (t) => {
  const kube = objectsOn(server, t);
  await Promise.all([kube.addNode('a', { id: 'i-1' }), kube.addNode('b', { id: 'i-2' })]);
  await kube.cordon('a');
  await (await open()).begin([one, two]);
  assert.deepEqual(await kube.cordoned(), ['a', 'b']);
  await (await open()).undo([one, two]);
  assert.deepEqual(await kube.cordoned(), ['a']);
});

const needing = (name: string, limits: object, more = {}) => ({ name, image: 'none', resources: { limits }, ...more });
const autoscaled = (pools: Record<string, object>, nodes = [one, two]) => {
  const surroundings = around(nodes);
  surroundings.cluster.template.pools = Object.entries(pools).map(
    ([name, vars]) => ({ name, groups: ['kubernetes_worker'], autoscale: { idleMs: 1 }, vars }) as any,
  );
  return open(undefined, surroundings);
};

test("the queue has the nodes' room, and what the pods that lack a node ask for", async (t) => {
  const kube = objectsOn(server, t);
  const allocatable = { cpu: '4', memory: '8Gi', 'nvidia.com/gpu': '2', pods: '110' };
  await Promise.all(['a', 'b'].map((name, index) => kube.addNode(name, { id: `i-${index + 1}`, allocatable })));
  await Promise.all([
    kube.addPod('agent', 'a', { owner: 'DaemonSet', requests: { cpu: '100m', memory: '1Gi' } }),
    kube.addPod('static', 'a', { owner: 'Node', requests: { cpu: '200m' } }),
    kube.addPod('done', 'a', { phase: 'Succeeded', requests: { cpu: '3' } }),
    kube.addPod('web', 'b', { requests: { cpu: '1500m', memory: '512Mi' } }),
    kube.addWaiting('gated', { schedulingGates: [{ name: 'later' }] }),
    kube.addWaiting('daemon', {}, { owner: 'DaemonSet' }),
    kube.addWaiting(
      'claim',
      {},
      { message: '0/2 nodes are available: pod has unbound immediate PersistentVolumeClaims.' },
    ),
    kube.addWaiting('preempting', { containers: [needing('a', { cpu: '1' })] }, { status: { nominatedNodeName: 'b' } }),
    server.call('POST', '/apis/node.k8s.io/v1/runtimeclasses', {
      metadata: { name: 'boxed' },
      handler: 'boxed',
      overhead: { podFixed: { cpu: '250m' } },
    }),
  ]);
  await eventually(() =>
    kube.addWaiting('train', {
      runtimeClassName: 'boxed',
      initContainers: [
        needing('proxy', { cpu: '500m', memory: '1Gi' }, { restartPolicy: 'Always' }),
        needing('fetch', { cpu: '2', memory: '1Mi' }),
      ],
      containers: [needing('a', { cpu: '1', memory: '2Gi', 'nvidia.com/gpu': '1' }), needing('b', { memory: '1Gi' })],
    }),
  );
  await kube.addWaiting('urgent', {
    priorityClassName: 'system-cluster-critical',
    containers: [needing('a', {}, { ports: [{ containerPort: 80, hostPort: 80 }] })],
  });

  const { members, waiting } = await (await autoscaled({ compute: {} })).queue!();
  assert.deepEqual(
    members.map(({ node, state, shape, free }) => [node, state, Object.values(shape), Object.values(free)]),
    [
      ['compute001', 'idle', [3.7, 7168, 2], [3.7, 7168, 2]],
      ['compute002', 'busy', [4, 8192, 2], [1.5, 7680, 2]],
    ],
  );
  assert.deepEqual(
    waiting.map(({ name, each, exclusive }) => [name, Object.values(each), exclusive]),
    [
      ['pod default/urgent', [0, 0, 0], true],
      ['pod default/train', [2.75, 4096, 1], false],
    ],
  );
  await kube.cordon('a');
  assert.equal((await (await autoscaled({ compute: {} })).queue!()).members[0].free.cpus, 0);
});

test('a pod waits for the pools whose new nodes would admit it, even those that have no node', async (t) => {
  const kube = objectsOn(server, t);
  await kube.addNode('a', {
    id: 'i-1',
    labels: { disk: 'ssd', cores: '8', 'kubernetes.io/hostname': 'a', 'kubernetes.io/arch': 'arm64' },
    taints: [{ key: 'soft', effect: 'PreferNoSchedule' }],
  });
  const required = (rule: unknown) => ({ requiredDuringSchedulingIgnoredDuringExecution: rule });
  const anyOf = (...nodeSelectorTerms: object[]) => ({ affinity: { nodeAffinity: required({ nodeSelectorTerms }) } });
  const where = (key: string, operator: string, ...values: string[]) => ({
    matchExpressions: [{ key, operator, values }],
  });
  const byHost = required([{ topologyKey: 'kubernetes.io/hostname', labelSelector: {} }]);
  const tolerant = { tolerations: [{ operator: 'Exists' }] };
  const cases: [object, string][] = [
    [{}, 'compute'],
    [tolerant, 'compute gpu'],
    [{ tolerations: [{ key: 'only', value: 'ml' }], nodeSelector: { 'muster/pool': 'gpu', card: 'big' } }, 'gpu'],
    [{ tolerations: [{ key: 'only', value: 'web' }] }, 'compute'],
    [{ ...tolerant, nodeSelector: { 'kubernetes.io/arch': 'arm64' } }, 'compute gpu'],
    [{ ...tolerant, ...anyOf(where('disk', 'NotIn', 'ssd')) }, 'gpu'],
    [{ ...tolerant, ...anyOf(where('cores', 'Gt', '4'), where('card', 'Exists')) }, 'compute gpu'],
    [anyOf(where('cores', 'Lt', '4')), ''],
    [anyOf({ matchFields: [{ key: 'metadata.name', operator: 'In', values: ['a'] }] }), ''],
    [{ nodeSelector: { 'kubernetes.io/hostname': 'a' } }, ''],
    [{ containers: [needing('a', { 'example.com/dongle': '1' })] }, ''],
    [{ affinity: { podAffinity: byHost } }, ''],
    [{ affinity: { podAntiAffinity: byHost } }, 'compute alone'],
  ];
  await Promise.all(cases.map(([spec], index) => kube.addWaiting(`p${index}`, spec)));
  const gpu = { k3s_agent_config: { 'node-label': ['card=big'], 'node-taint': 'only=ml:NoSchedule' } };
  const { waiting } = await (await autoscaled({ compute: {}, gpu })).queue!();
  const found = new Map(
    waiting.map(({ name, pools, exclusive }) => [name, pools.join(' ') + (exclusive ? ' alone' : '')]),
  );
  assert.deepEqual(
    cases.map((_, index) => found.get(`pod default/p${index}`) ?? ''),
    cases.map(([, pools]) => pools),
  );

  const door = aNode(9, { pool: 'login' });
  assert.equal((await (await autoscaled({ compute: {} }, [door])).queue!()).members[0].node, null);
  await assert.rejects((await autoscaled({ compute: {} }, [door, two])).queue!(), /the wrong cluster/);
});

test('1,000 nodes are listed in pages, drained and forgotten', async (t) => {
  const kube = objectsOn(server, t);
  const nodes = Array.from({ length: 1000 }, (_, index) => aNode(index + 1));
  for (let at = 0; at < nodes.length; at += 20)
    await Promise.all(nodes.slice(at, at + 20).map(({ name, id }) => kube.addNode(name, { id: id! })));
  await kube.addPod('last', 'compute999');
  const scheduler = await open(undefined, around(nodes));
  assert.equal((await scheduler.members())!.filter(({ name, node }) => name === node).length, 1000);
  assert.equal((await scheduler.queue!()).members.filter(({ state }) => state === 'idle').length, 999);
  await scheduler.begin(nodes);
  assert.deepEqual([...(await scheduler.holders(nodes)).keys()], ['compute999']);
  await scheduler.forget(nodes);
  assert.deepEqual(await scheduler.members(), []);
});

test('credentials come from a plugin, a token file, or the first of several files', async (t) => {
  await objectsOn(server, t).addNode('a', { id: 'i-1' });
  const { certificate: clientCertificateData, key: clientKeyData } = server.client;
  write('answer', JSON.stringify({ status: { clientCertificateData, clientKeyData } }));
  assert.equal((await membersWith(plugin(`cat ${folder}/answer`)))!.length, 1);
  write('token', `${token}\n`);
  assert.equal((await membersWith(server.kubeconfig({ tokenFile: 'token' })))!.length, 1);

  const files = [
    write('good', `\uFEFF${server.kubeconfig()}\r\n`),
    write('bad', server.kubeconfig({ token: 'wrong' })),
  ];
  process.env.KUBECONFIG = [join(folder, 'absent'), ...files].join(':');
  assert.equal((await (await openKubernetes({ kind: 'kubernetes' }, around([one]))).members())!.length, 1);
  const other = await openKubernetes({ kind: 'kubernetes', context: 'prod' }, around([one]));
  await assert.rejects(other.members(), /has no context prod\. It has test/);
});

test("the server's own kubeconfig is read over SSH, and only its certificates are used", async (t) => {
  await objectsOn(server, t).addNode('a', { id: 'i-1' });
  const user = {
    'client-certificate-data': btoa(server.client.certificate),
    'client-key-data': btoa(server.client.key),
    exec: { command: 'false' },
  };
  const reach: any = {
    run: async () => ({ code: 0, stdout: server.kubeconfig(user, 'https://127.0.0.1:9'), stderr: '' }),
    forward: async (_: unknown, port: number) => (assert.equal(port, 9), server.port),
  };
  const surroundings = around([one], { groups: ['kubernetes_master'] }, { reach: async () => reach });
  assert.equal((await (await openKubernetes({ kind: 'kubernetes' }, surroundings)).members())![0].node, 'compute001');
});

test('each failure to sign in is a sentence with no token in it', async () => {
  for (const [config, expected] of [
    [() => server.kubeconfig({ token: 'dummy-token-that-is-wrong' }), /did not accept the credentials\.$/],
    [() => server.kubeconfig({ token: strangersToken }), /refused to list nodes \(403: .*"eve"/],
    [() => `users:\n- user: {token: ${token}\n  name: x`, /is not valid YAML, at line \d/],
    [() => plugin(`echo ${token}`), /\.\/plugin did not print an ExecCredential\.$/],
    [() => plugin('read password || { echo no password >&2; exit 3; }'), /ended with 3 \(no password\)/],
    [() => server.kubeconfig({ exec: { command: 'no-such-plugin' } }), /no-such-plugin is not installed/],
    [() => server.kubeconfig({ 'auth-provider': { name: 'gcp' } }), /gcp, is obsolete/],
  ] as const) {
    await assert.rejects(membersWith(config()), ({ message }: Error) => {
      assert.match(message, expected);
      return !message.includes('dummy-token');
    });
  }
});

test('the signal ends a plugin that hangs', async () => {
  const stop = new AbortController();
  const config = plugin(`echo $$ >${folder}/pid.new; mv ${folder}/pid.new ${folder}/pid; exec sleep 600`);
  const members = (await open(config, around([one], {}, { signal: stop.signal }))).members();
  const pid = await eventually(() => Number(readFileSync(join(folder, 'pid'), 'utf8')));
  stop.abort(new Error('stopped'));
  await assert.rejects(members, /stopped/);
  assert.throws(() => process.kill(pid, 0), /ESRCH/);
});
