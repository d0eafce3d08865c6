import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { openKubernetes } from '../../packages/core/src/setup/drain/kubernetes.ts';
import { objectsOn } from '../kubernetes/objects.ts';
import { startApiServer, strangersToken, token } from '../kubernetes/server.ts';
import { aNode, around } from '../draining/surroundings.ts';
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
    { name: 'a', node: 'compute001', state: 'idle', holders: [] },
    {
      name: 'b',
      node: 'compute002',
      state: 'busy',
      holders: ['pod default/bare (no controller)', 'pod default/twice'],
    },
  ]);
  assert.deepEqual(Object.fromEntries(await scheduler.holders([one, two])), {
    compute002: [
      'pod default/bare (no controller), which is stopping',
      'pod default/twice, which cannot be evicted while it has more than one disruption budget',
    ],
  });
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

test('1,000 nodes are listed in pages, drained and forgotten', async (t) => {
  const kube = objectsOn(server, t);
  const nodes = Array.from({ length: 1000 }, (_, index) => aNode(index + 1));
  for (let at = 0; at < nodes.length; at += 20)
    await Promise.all(nodes.slice(at, at + 20).map(({ name, id }) => kube.addNode(name, { id: id! })));
  await kube.addPod('last', 'compute999');
  const scheduler = await open(undefined, around(nodes));
  assert.equal((await scheduler.members())!.filter(({ name, node }) => name === node).length, 1000);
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
