import { startCloudscaleHosts } from '../fakes/hosts/cloudscale.ts';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from '../support/sandbox.ts';

const config = `clouds:
  swiss: {provider: cloudscale, zone: lpg1}
templates:
  lab:
    cloud: swiss
    image: debian-13
    login: {user: admin, key: ~/.ssh/id_ed25519}
    network: {ssh_from: [198.51.100.1/32]}
    vars: {home_shared: false, firewall_open_ports: [443, 53/udp]}
    pools:
      login: {count: 1, size: small, public_ip: true, groups: [slurm_master]}
      compute: {count: 1, size: small, public_ip: true, groups: [slurm_worker]}
`;

test("a public worker gets its firewall as it joins, and the others' firewalls follow with no login", async (t) => {
  const cloud = await startCloudscaleHosts(t, 'echo "echo >>/tmp/logins" >/etc/ssh/sshrc');
  const user = cloud.sandbox(config);
  await user.run('up lab --yes');
  const [login, old] = [cloud.host('login001'), cloud.host('compute001')];
  await old.run('rm /tmp/logins');
  const trusted = async (host: typeof old) =>
    (await host.run('nft list set inet muster-firewall nodes-ip')).match(/198[\d.]+/g)!.toSorted();

  await user.run('scale lab compute=2 --yes');
  const added = cloud.host('compute002');
  const all = [login, old, added];
  assert.match(await added.run('nft list table inet muster-firewall'), /198\.51\.100\.1 tcp dport 22[^]*udp dport 53/);
  for (const host of all)
    await eventually(async () =>
      assert.deepEqual(await trusted(host), all.map(({ publicIp }) => publicIp!).toSorted()),
    );

  await user.run('scale lab compute=1 --yes');
  for (const host of [login, old])
    await eventually(async () => assert.deepEqual(await trusted(host), [login.publicIp!, old.publicIp!].toSorted()));
  await old.run(`test ! -e /tmp/logins; ! grep -wF ${added.publicIp} /etc/muster-firewall.nft`);
  assert.match((await user.run('setup lab --yes --ansible-arg=-v')).stdout, /changed nothing/);
});
