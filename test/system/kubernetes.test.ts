import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test, type TestContext } from 'node:test';
import { startAws } from '../fakes/aws/server.ts';
import { drainedConfig, latestOperation, untilState } from '../e2e/draining/lab.ts';
import { objectsOn } from '../fakes/kubernetes/objects.ts';
import { startApiServer, token } from '../fakes/kubernetes/server.ts';
import { eventually, Sandbox } from '../support/sandbox.ts';

const [aws, server] = await Promise.all([startAws(), startApiServer({ after })]);
after(() => aws.stop());

async function lab(t: TestContext, count: number, timeout = '10m') {
  await aws.reset();
  const config = drainedConfig(`count: ${count}, drain: {kubeconfig: ~/kubeconfig}, drain_timeout: ${timeout}`);
  const user = new Sandbox(t, config, aws.env);
  const useKubeconfig = (text: string) => writeFileSync(join(user.folder, 'kubeconfig'), text);
  useKubeconfig(server.kubeconfig());
  await user.run('up lab --yes');
  const machines: any[] = (await user.json('ls lab')).clusters[0].nodes;
  const kube = objectsOn(server, t);
  return {
    user,
    kube,
    machines,
    useKubeconfig,
    join: (nodes = machines, ready = true) =>
      Promise.all(nodes.map(({ name, id }) => kube.addNode(name, { id, ready }))),
    say: async (line: string, code = 0) => {
      const { stdout, stderr } = await user.run(line, code);
      return (stdout + stderr).replace(/\s+/g, ' ');
    },
  };
}

test('a scale-down takes the node that is not Ready first, evicts, and deletes the Nodes', async (t) => {
  const { user, kube, machines, join, say } = await lab(t, 3);
  await join(machines.slice(0, 1), false);
  await join(machines.slice(1));
  await kube.addPod('web-2', 'compute002');
  await kube.addPod('web-3', 'compute003');
  await kube.addPod('agent', 'compute003', { owner: 'DaemonSet' });
  await kube.addPod('static', 'compute003', { owner: 'Node' });

  const plan = await say('scale lab compute=2 --plan');
  assert.match(plan, /Kubernetes has 3 nodes: compute\[002-003\] busy; compute001 not Ready\./);
  assert.doesNotMatch(plan, /Warning/);
  assert.deepEqual(await kube.cordoned(), []);
  assert.match(await say('scale lab compute=2 --yes'), /Kubernetes has 2 nodes: compute\[002-003\] busy\./);

  assert.match(await say('scale lab compute=1 --yes'), /Kubernetes has 1 node: compute002 busy\./);
  assert.deepEqual(await user.states('lab'), { compute002: 'running' });
  assert.deepEqual(await kube.nodes(), ['compute002']);
  assert.deepEqual(await kube.pods(), ['agent', 'static', 'web-2']);
  assert.equal((await aws.instances()).length, 1);
});

test('a disruption budget keeps its node, until it allows the eviction or --force overrides it', async (t) => {
  const { user, kube, join, say } = await lab(t, 2, '2s');
  await join();
  for (const number of [1, 2]) {
    await kube.addPod(`db-${number}`, `compute00${number}`);
    await kube.addBudget(`quorum-${number}`, `db-${number}`);
  }

  const kept = await say('scale lab compute=1 --yes', 1);
  assert.match(kept, /still waiting for pod default\/db-2, which the disruption budget quorum-2 protects\. It is kept/);
  assert.deepEqual(await kube.cordoned(), []);
  assert.deepEqual(await kube.pods(), ['db-1', 'db-2']);
  const [cluster] = (await user.json('ls lab')).clusters;
  assert.deepEqual([cluster.state, cluster.pools[0].count, (await aws.instances()).length], ['ready', 2, 2]);

  await kube.allow('quorum-2', 1);
  await user.run(`resume ${(await latestOperation(user)).id} --yes`);
  assert.deepEqual(await user.states('lab'), { compute001: 'running' });
  assert.deepEqual([await kube.nodes(), await kube.pods()], [['compute001'], ['db-1']]);

  assert.match(
    await say('scale lab compute=0 --force --yes'),
    /whatever becomes of pod default\/db-1.*Kubernetes has 0 nodes/,
  );
  assert.deepEqual([await kube.nodes(), await aws.instances()], [[], []]);
});

test('a cancel uncordons, and so does a power-on after a power-off', async (t) => {
  const { user, kube, join } = await lab(t, 1);
  await join();
  await kube.addPod('db', 'compute001');
  await kube.addBudget('quorum', 'db');

  await user.run('scale lab compute=0 --yes --detach');
  await eventually(async () => assert.deepEqual(await kube.cordoned(), ['compute001']));
  await user.run(`cancel ${(await latestOperation(user)).id}`);
  await untilState(user, 'cancelled');
  assert.deepEqual(await kube.cordoned(), []);
  assert.equal((await user.json('ls lab')).clusters[0].state, 'ready');

  await kube.allow('quorum', 1);
  await user.run('power off lab --yes');
  assert.deepEqual(await user.states('lab'), { compute001: 'stopped' });
  assert.deepEqual([await kube.cordoned(), await kube.pods()], [['compute001'], []]);
  await user.run('power on lab --yes');
  assert.deepEqual([await kube.nodes(), await kube.cordoned()], [['compute001'], []]);
});

test("an unreachable or wrong API server refuses, and another machine's Node is left alone", async (t) => {
  const { user, kube, machines, join: register, say, useKubeconfig } = await lab(t, 2);
  useKubeconfig(server.kubeconfig({ token }, 'https://127.0.0.1:9'));
  assert.match(
    await say('scale lab compute=1 --yes', 1),
    /Kubernetes cannot be reached.*ECONNREFUSED.*Nothing was changed/,
  );

  const answer = JSON.stringify({ status: { token } });
  const script = `case $KUBERNETES_EXEC_INFO in *'"interactive":false'*) echo '${answer}';; esac`;
  useKubeconfig(server.kubeconfig({ exec: { command: 'sh', args: ['-c', script] } }));
  await kube.addNode('compute002', { id: 'i-0123456789abcdef0', address: machines[1].privateIp });
  await kube.addPod('theirs', 'compute002');
  assert.match(await say('scale lab compute=1 --yes', 1), /looks like the wrong cluster/);
  assert.equal((await aws.instances()).length, 2);

  await register(machines.slice(0, 1));
  await kube.addNode('extra');
  const warned = await say('scale lab compute=0 --yes');
  assert.match(
    warned,
    /Kubernetes has 3 nodes, and the cloud 2: only Kubernetes has compute002, extra, and only the cloud has compute002/,
  );
  assert.deepEqual(
    [await kube.nodes(), await kube.cordoned(), await kube.pods()],
    [['compute002', 'extra'], [], ['theirs']],
  );
  for (const entry of readdirSync(user.home, { recursive: true, withFileTypes: true })) {
    if (entry.isFile())
      assert.ok(!readFileSync(join(entry.parentPath, entry.name), 'utf8').includes(token), entry.name);
  }
});

test('a resumed removal deletes the Node of a machine that had gone already', async (t) => {
  const { user, kube, machines, join } = await lab(t, 2);
  await join();
  for (const number of [1, 2]) await kube.addPod(`db-${number}`, `compute00${number}`);
  await kube.addBudget('quorum', 'db-2');
  await user.run('scale lab compute=1 --yes --detach');
  await eventually(async () => assert.deepEqual(await kube.cordoned(), ['compute002']));
  process.kill((await latestOperation(user)).pid, 'SIGKILL');
  await aws.ec2.terminateInstances({ InstanceIds: [machines[1].id] });
  await user.run(`resume ${(await untilState(user, 'interrupted')).id} --yes`);
  assert.deepEqual(await kube.nodes(), ['compute001']);
});
