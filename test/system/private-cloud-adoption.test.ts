import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { startOpenNebula } from '../fakes/opennebula/server.ts';
import { allocate } from '../fakes/opennebula/vms.ts';
import { users } from '../fakes/opennebula/world.ts';
import { aForeignServer, aNetwork } from '../fakes/openstack/foreign.ts';
import { startFront } from '../fakes/openstack/front.ts';
import { aStandIn } from '../fakes/openstack/stand-in/server.ts';
import { Sandbox } from '../support/sandbox.ts';

/** A home as ElastiCluster left it, with a cluster named `old` whose two nodes have these ids. */
function aHome(t: TestContext, cloud: string, cluster: string, ids: unknown[]) {
  const box = new Sandbox(t);
  const folder = join(box.folder, '.elasticluster');
  mkdirSync(join(folder, 'storage'), { recursive: true });
  const config = `[cloud/campus]
${cloud}
[login/me]
image_user = ubuntu
user_key_name = physics
user_key_private = ~/.ssh/id_ed25519
user_key_public = ~/.ssh/id_ed25519.pub
[setup/plain]
provider = ansible
work_groups = common
[cluster/lab]
cloud = campus
login = me
setup = plain
work_nodes = 2
${cluster}
`;
  writeFileSync(join(folder, 'config'), config);
  const work = ids.map((id, index) => ({ name: `work00${index + 1}`, instance_id: id }));
  writeFileSync(join(folder, 'storage', 'old.json'), JSON.stringify({ name: 'old', template: 'lab', nodes: { work } }));
  return box;
}

async function adoptAndManage(box: Sandbox, password: string): Promise<string> {
  assert.doesNotMatch((await box.run('adopt old --from-elasticluster --yes')).stdout, /not grown/);
  await box.run('power off old/work001 --yes');
  await box.run('scale old work=3 --no-setup --yes');
  assert.deepEqual(await box.states('old'), { work001: 'stopped', work002: 'running', work003: 'running' });
  const { stdout, stderr } = await box.run('destroy old --yes');
  const stored = readdirSync(box.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  assert.ok(stored.length > 0);
  for (const { parentPath, name } of stored) assert.ok(!readFileSync(join(parentPath, name)).includes(password), name);
  return stdout + stderr;
}

test("ElastiCluster's cluster on OpenStack is adopted, grown and destroyed", async (t) => {
  const project = await aStandIn();
  const front = await startFront(t, project.backend);
  const network = aNetwork(project, 'campus');
  project.world.add('security-groups', { name: 'default', tags: [], security_group_rules: [] });
  const first = await aForeignServer(project, 'old-work001', network, true);
  const second = await aForeignServer(project, 'old-work002', network);
  const cloud = `provider = openstack
auth_url = ${front.url}/identity/v2.0
username = ada
password = ${project.login.password}
project_name = physics`;
  const cluster = `flavor = m1.small\nimage_id = ${project.world.all('images')[0].id}\nsecurity_group = default`;
  const said = await adoptAndManage(aHome(t, cloud, cluster, [first.id, second.id]), `"${project.login.password}"`);
  assert.ok(said.includes(`${first.floating.floating_ip_address} is not Muster's`), said);
  assert.deepEqual(new Set(await project.leftovers()), new Set([network, first.floating.id]));
});

test("ElastiCluster's cluster on OpenNebula is adopted, grown and destroyed", async (t) => {
  const one = await startOpenNebula();
  // Time passes quickly, so that the runner seldom has to wait for another look.
  const ticking = setInterval(one.settle, 20);
  t.after(() => (clearInterval(ticking), one.stop()));
  const [, ben] = users;
  const given = { CPU: ['1'], VCPU: ['2'], MEMORY: ['4096'], NIC: [{ NETWORK_ID: '1' }] };
  const [spare, ...ids] = [0, 1, 2].map(() => allocate(one.world, ben.id, given));
  const cloud = `provider = opennebula\nendpoint = ${one.settings.endpoint}\nusername = ben\npassword = ${ben.password}`;
  const cluster = `flavor = worker,memory:4096,disk.size:8000
image_id = oneadmin/debian-13
network_ids = oneadmin/campus
security_group = default
image_userdata = echo "$(id)"`;
  const box = aHome(t, cloud, cluster, ids);
  // The third entry is from another OpenNebula, where that number is another VM.
  const work = [...ids, spare].map((id, index) => ({
    name: `work00${index + 1}`,
    instance_id: id,
    ips: [id === spare ? '192.0.2.9' : one.world.vms.get(id)!.template.NIC[0].IP],
  }));
  const record = JSON.stringify({ name: 'old', template: 'lab', nodes: { work } });
  writeFileSync(join(box.folder, '.elasticluster', 'storage', 'old.json'), record);
  assert.match((await box.run('adopt old --from-elasticluster --plan')).stdout, /may be a different machine: work003/);
  await adoptAndManage(box, ben.password);
  const { DISK, CONTEXT } = [...one.world.vms.values()].at(-1)!.template;
  assert.equal(DISK[0].SIZE, '8000');
  assert.equal(Buffer.from(CONTEXT[0].START_SCRIPT_BASE64 ?? '', 'base64').toString(), 'echo "$(id)"');
  assert.deepEqual(await one.leftovers(), [`VM ${spare}`]);
});
