import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { hostKeyOf } from '../fakes/cloudscale/api/servers.ts';
import { installCollection } from '../fakes/cloudscale/collection.ts';
import { startCloudscale } from '../fakes/cloudscale/server.ts';
import { publicKey } from '../contract/providers/fixtures.ts';
import { Sandbox } from '../support/sandbox.ts';

const task = (module: string, args: object, register = 'last') => ({
  [`cloudscale_ch.cloud.${module}`]: args,
  register,
});
const check = (...that: string[]) => ({ assert: { that } });

const server = {
  name: 'one',
  flavor: 'flex-4-2',
  image: 'debian-13',
  zone: 'lpg1',
  ssh_keys: [publicKey],
  bulk_volume_size_gb: 100,
  server_groups: ['apart'],
  interfaces: [{ network: 'public' }, { network: '{{ network.uuid }}' }],
  tags: { team: 'a' },
};

const tasks = [
  task('network', { name: 'inner', zone: 'lpg1', auto_create_ipv4_subnet: false }, 'network'),
  task('subnet', { cidr: '10.1.0.0/24', network: { uuid: '{{ network.uuid }}' } }),
  task('server_group', { name: 'apart', zone: 'lpg1' }),
  task('server', server),
  check("last.state == 'running'", "last.interfaces[1].addresses[0].address is match('10.1.0.')"),
  // The client compares each of its wishes with the reply, so this holds only if the reply has the shape that it knows.
  task('server', server),
  check('last is not changed'),
  task('server', { name: 'one', state: 'stopped', tags: { team: 'b' } }),
  check("last.state == 'stopped'", "last.tags.team == 'b'"),
  task('server', { name: 'one', state: 'running' }),
  { debug: { msg: '{{ last.uuid }} has {{ last.ssh_host_keys[0] }}' } },
  task('volume', { name: 'data', zone: 'lpg1', size_gb: 100, type: 'bulk', servers: ['{{ last.uuid }}'] }),
  task('volume', { name: 'data', size_gb: 200, servers: [] }),
  check('last.size_gb == 200', 'last.servers == []'),
  task('volume', { name: 'data', state: 'absent' }),
  task('server', { name: 'one', flavor: 'flex-8-2', force: true }),
  check("last.flavor.slug == 'flex-8-2'", "last.state == 'running'"),
  task('server', { name: 'one', state: 'absent' }),
  task('volume', { name: 'one-bulk', state: 'absent' }),
  task('server_group', { name: 'apart', state: 'absent' }),
  task('network', { name: 'inner', state: 'absent' }),
];

test("cloudscale.ch's own Ansible collection takes a server through its life on the stand-in", async (t) => {
  const api = await startCloudscale();
  t.after(api.stop);
  const ansible = { ANSIBLE_COLLECTIONS_PATH: installCollection(), ANSIBLE_PIPELINING: '1' };
  const sandbox = new Sandbox(t, undefined, { ...api.env, ...ansible });
  writeFileSync(
    join(sandbox.folder, 'play.json'),
    JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]),
  );
  sandbox.command = ['ansible-playbook'];
  const { stdout } = await sandbox.run('play.json');
  const [, uuid, key] = /"(\S+) has (.*)"/.exec(stdout)!;
  assert.equal(key, hostKeyOf(uuid));
  assert.deepEqual(await api.leftovers(), []);
});
