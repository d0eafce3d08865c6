import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { parse } from 'yaml';
import { hostsConfig, startHosts } from '../fakes/hosts/hosts.ts';
import { root } from '../support/sandbox.ts';

// Neither k3s nor systemd can run in a test host. Scripts stand in for both, so this shows only what the role writes.
const standIns = `
mkdir -p /run/systemd/system /srv/v1 && cd /srv/v1
cat >k3s <<'END'
#!/bin/sh
echo "$*" >>/var/log/k3s-calls
case $* in
  --version) echo k3s version v1 ;;
  *'get nodes'*) echo compute001 muster:///i-replaced; echo other muster:///i-other ;;
esac
END
sha256sum k3s | tee sha256sum-amd64.txt >sha256sum-arm64.txt
cp k3s k3s-arm64 && sha256sum k3s-arm64 >>sha256sum-arm64.txt
cat >/usr/local/sbin/systemctl <<'END'
#!/bin/sh
case $1 in
  show) echo LoadState=loaded; echo ActiveState=active ;;
  is-enabled) echo enabled ;;
  restart)
    mkdir -p /var/lib/rancher/k3s/server
    echo "K10hash::node:$(cat /etc/rancher/k3s/agent-token)" >/var/lib/rancher/k3s/server/agent-token ;;
esac
END
chmod +x /usr/local/sbin/systemctl`;

const config = (extraArgs = '--limit all') =>
  hostsConfig({
    login: 'groups: [kubernetes_master]',
    compute: 'count: 1, groups: [kubernetes_worker]',
    more: `    vars: {k3s_version: v1, k3s_releases: 'file:///srv', k3s_agent_config: {node-label: [a=b]}}
    setup: {playbook: ~/k3s.yml, extra_args: '${extraArgs}', ansible: {roles_path: ${join(root, 'ansible', 'roles')}}}`,
  });

test('the k3s role checks its download, configures a server and an agent, and keeps the token quiet', async (t) => {
  const hosts = await startHosts(t);
  const user = hosts.sandbox(config());
  writeFileSync(join(user.folder, 'k3s.yml'), "[{hosts: all, gather_subset: ['!all'], roles: [k3s]}]");
  await user.run('up lab --yes --no-setup');
  const [server, agent] = [await hosts.host(user, 'login001'), await hosts.host(user, 'compute001')];
  for (const host of [server, agent]) await host.run(standIns);
  const { stdout, stderr } = await user.run('setup lab --yes');

  const read = (host: typeof server, file: string) => readFileSync(join(host.root, file), 'utf8');
  assert.deepEqual(parse(read(agent, 'etc/rancher/k3s/config.yaml')), {
    'node-name': 'compute001',
    'node-ip': agent.privateIp,
    'node-label': ['muster/pool=compute', 'a=b'],
    'kubelet-arg': [`provider-id=muster:///${agent.id}`],
    'flannel-iface': 'eth0',
    server: `https://${server.privateIp}:6443`,
    'token-file': '/etc/rancher/k3s/agent-token',
  });
  assert.equal(parse(read(server, 'etc/rancher/k3s/config.yaml'))['cluster-cidr'], '172.24.0.0/14');
  assert.equal(parse(read(server, 'etc/rancher/k3s/config.yaml'))['flannel-iface'], 'eth0');
  assert.match(read(agent, 'etc/systemd/system/k3s.service'), /^ExecStart=\S+ agent$/m);
  await user.run('ssh lab/login001 -- cat /etc/rancher/k3s/config.yaml');
  await assert.rejects(server.run('runuser -u nobody -- cat /etc/rancher/k3s/config.yaml'), /Permission denied/);
  const token = read(server, 'etc/rancher/k3s/agent-token');
  assert.match(token, /^[0-9a-f]{64}$/);
  assert.equal(read(agent, 'etc/rancher/k3s/agent-token'), `K10hash::node:${token}\n`);
  assert.ok(!(stdout + stderr).includes(token));
  const calls = read(server, 'var/log/k3s-calls');
  assert.deepEqual(calls.match(/delete .*/g), ['delete node compute001']);
  assert.match(calls, /wait --for=condition=Ready .*node\/compute001/);
  assert.match((await user.run('setup lab --yes')).stdout, /changed nothing/);

  await agent.run('rm /usr/local/bin/k3s; for file in /srv/v1/k3s*; do echo "# damaged" >>$file; done');
  user.configure(config('--limit compute001'));
  assert.match((await user.run('setup lab --yes', 1)).stderr, /checksum/);
});
