import { startCloudscaleHosts } from '../fakes/hosts/cloudscale.ts';
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import type { Host } from '../fakes/hosts/host.ts';
import { startHost } from '../fakes/hosts/hosts.ts';
import { eventually } from '../support/sandbox.ts';

/** Where the test, and so Muster, connects from. */
const admin = '198.51.100.1/32';

const config = (sshFrom: string[], vars = '') => `clouds:
  swiss: {provider: cloudscale, zone: lpg1}
templates:
  lab:
    cloud: swiss
    image: debian-13
    login: {user: admin, key: ~/.ssh/id_ed25519}
    network: {ssh_from: [${sshFrom.join(', ')}]}
    setup: {playbook: site.yml}
    vars: {${vars}}
    pools:
      login: {count: 1, size: small, public_ip: true}
      compute: {count: 1, size: small}
`;

// It stands for whatever a playbook installs, and notes the rules that were in force by then.
const site = `- hosts: all
  gather_facts: false
  tasks:
    - raw: test -e /srv/installed || /usr/sbin/nft list tables >/srv/installed
`;

/** Answers on TCP 6817, over IPv4 and IPv6, and notes each datagram to UDP 8472. */
const service = `import socket, threading
def note():
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.bind(("", 8472))
    while True: print(udp.recv(99).decode(), flush=True)
threading.Thread(target=note).start()
tcp = socket.create_server(("", 6817), family=socket.AF_INET6, dualstack_ipv6=True)
while True: tcp.accept()[0].close()`;
const serve = `setsid --fork $2 /usr/bin/python3 -c "$1" >>/run/datagrams 2>&1 </dev/null
until $2 ss -ltn | grep -q :6817; do sleep 0.1; done`;

/** A pod behind a bridge, with a NodePort that leads to it by destination NAT. */
const pod = `ip netns add pod
ip link add cni0 up type bridge
ip address add 172.24.0.1/24 dev cni0
ip link add veth0 master cni0 up type veth peer name eth0 netns pod
nsenter --net=/run/netns/pod sh -ec 'ip address add 172.24.0.2/24 dev eth0; ip link set eth0 up; ip route add default via 172.24.0.1'
echo 1 >/proc/sys/net/ipv4/ip_forward
nft 'table ip nat { chain in { type nat hook prerouting priority -100; tcp dport 30080 dnat to 172.24.0.2:6817; }; chain out { type nat hook postrouting priority 100; ip saddr 172.24.0.0/24 masquerade; }; }'`;
const inPod = 'nsenter --net=/run/netns/pod';

/** A refused connection is neither: it would mean that nothing listens. */
async function probe(from: Host, address: string, port: number, within = ''): Promise<'open' | 'dropped'> {
  const { code, stderr } = await from.attempt(`${within} timeout 1.5 bash -c ': </dev/tcp/${address}/${port}'`);
  assert.ok(code === 0 || code === 124, `${address}:${port}: ${stderr}`);
  return code === 0 ? 'open' : 'dropped';
}

test('where the cloud has no firewall, the setup enforces ssh_from on the public nodes', async (t) => {
  const cloud = await startCloudscaleHosts(t);
  const stranger = await startHost(t, '10.99.0.0/24');
  const user = cloud.sandbox(config(['203.0.113.0/24']));
  writeFileSync(join(user.folder, 'site.yml'), site);
  const said = async (line: string, code = 0) => Object.values(await user.run(`${line} --yes`, code)).join('\n');

  const refusal = await said('up lab', 1);
  const [login, compute] = [cloud.host('login001'), cloud.host('compute001')];
  const fromOutside = (...ports: number[]) => Promise.all(ports.map((port) => probe(stranger, login.publicIp!, port)));

  await t.test('an ssh_from that would lock Muster out fails the setup, before anything is installed', async () => {
    assert.match(refusal, /connects from 198\.51\.100\.1, which network\.ssh_from would lock out/);
    assert.match(refusal, /Add 198\.51\.100\.1\/32 to it, and run `muster up lab --update`/);
    for (const host of [login, compute]) await host.run('test ! -e /srv/installed');
    await user.run('ssh lab -- true');
  });

  await login.run(pod);
  for (const [host, within] of [
    [login, ''],
    [login, inPod],
    [stranger, ''],
  ] as const)
    await host.run(serve, service, within);
  await login.run('ip address add 2001:db8::1/64 dev eth1 nodad');
  await stranger.run('ip address add 2001:db8::2/64 dev eth1 nodad');
  const overIpv6 = () => Promise.all([22, 6817].map((port) => probe(stranger, '2001:db8::1', port)));
  const send = (from: Host, to: string, text: string, source = '') =>
    from.run(
      `/usr/bin/python3 -c 'import socket, sys; s = socket.socket(type=socket.SOCK_DGRAM); s.bind((sys.argv[3], 0)); s.sendto(sys.argv[2].encode(), (sys.argv[1], 8472))' "$@"`,
      to,
      text,
      source,
    );
  await stranger.run('ip address add 10.0.0.77/32 dev lo');
  await login.run('for file in /proc/sys/net/ipv4/conf/*/rp_filter; do echo 0 >$file; done');

  await t.test('once it is mended, the firewall is up before the playbook runs, and closes every port', async () => {
    assert.deepEqual([...(await fromOutside(22, 6817, 30080)), ...(await overIpv6())], Array(5).fill('open'));
    await send(stranger, login.publicIp!, 'before', '10.0.0.77');
    user.configure(config([admin]));
    assert.match(await said('up lab --update'), /on login: let in only the cluster's networks and SSH from 198/);
    assert.match(await login.run('cat /srv/installed'), /muster-firewall/);
    assert.equal(await compute.run('cat /srv/installed'), '');
    assert.deepEqual([...(await fromOutside(22, 6817, 30080)), ...(await overIpv6())], Array(5).fill('dropped'));
    await user.run('ssh lab/compute001 -- true');
  });

  await t.test('the private network, pods and the way out work, but not for a forged private address', async () => {
    await login.run('ip -6 neighbour flush dev eth1');
    const probes = [
      probe(compute, login.privateIp, 6817),
      probe(compute, login.privateIp, 30080),
      probe(login, login.privateIp, 6817, inPod),
      probe(login, stranger.publicIp!, 6817, inPod),
      probe(login, stranger.publicIp!, 6817),
      probe(login, '2001:db8::2', 6817),
    ];
    assert.deepEqual(await Promise.all(probes), Array(6).fill('open'));
    await send(stranger, login.publicIp!, 'outside');
    await send(stranger, login.publicIp!, 'forged', '10.0.0.77');
    await send(compute, login.privateIp, 'inside');
    await eventually(async () => assert.equal(await login.run('cat /run/datagrams'), 'before\ninside'));
  });

  await t.test('an edit that would lock Muster out, or is no port, leaves the rules as they were', async () => {
    user.configure(config([`${stranger.publicIp}/32`]));
    assert.match(await said('up lab --update', 1), /would lock out/);
    user.configure(config([admin], 'firewall_open_ports: [https]'));
    assert.match(await said('setup lab', 1), /firewall_open_ports: https is not a port/);
    assert.deepEqual(await fromOutside(22), ['dropped']);
  });

  await t.test('an empty ssh_from leaves SSH open, and a var opens another port', async () => {
    user.configure(config([], 'firewall_open_ports: [30080, 60000-61000/udp]'));
    assert.match(await said('setup lab'), /firewall_open_ports and SSH from anywhere, as ssh_from is empty/);
    assert.deepEqual(await fromOutside(22, 6817, 30080), ['open', 'dropped', 'open']);
  });

  await t.test('it lasts through a reboot, and a node that was off takes an edit at power on', async () => {
    user.configure(config([admin]));
    await said('setup lab');
    await said('power off lab');
    await login.boot();
    assert.deepEqual(await fromOutside(22), ['dropped']);
    await login.stop();
    user.configure(config([admin, `${stranger.publicIp}/32`]));
    assert.match(await said('up lab --update'), /keep the former ssh_from until .*login001/);
    await said('power on lab');
    await login.run(serve, service, '');
    assert.deepEqual(await fromOutside(22, 6817), ['open', 'dropped']);
  });

  await t.test('an admin whose address has changed gets back in through a new node', async () => {
    await login.run(`sed -i 's|${admin}|192.0.2.1/32|' /etc/muster-firewall.nft; muster-firewall start`);
    user.configure(`${config([admin])}      rescue: {count: 1, size: small, public_ip: true}`);
    assert.match(await said('up lab --update --no-setup', 1), /rescue: Leave out --no-setup/);
    user.configure(
      `${config([admin])}      rescue: {count: 1, size: small, public_ip: true, vars: {firewall_enabled: false}}`,
    );
    await said('up lab --update --no-setup');
    writeFileSync(join(user.folder, 'lab.conf'), (await user.run('ssh-config lab')).stdout);
    const way = ['-F', 'lab.conf', '-J', 'lab.rescue001', '-o', `HostName=${login.privateIp}`, 'lab.login001'];
    await promisify(execFile)('ssh', [...way, 'sudo muster-firewall stop'], { cwd: user.folder, env: user.env });
    user.configure(config([admin]));
    await said('up lab --update');
    assert.deepEqual(await fromOutside(22, 6817), ['dropped', 'dropped']);
    await user.run('ssh lab -- true');
  });

  await t.test('a second setup changes nothing, and firewall_enabled takes it down for good', async () => {
    writeFileSync(join(user.folder, 'site.yml'), `${site}      changed_when: false\n`);
    assert.match(await said('setup lab'), /changed nothing/);
    user.configure(config([admin], 'firewall_enabled: no'));
    assert.match(await said('up lab --update'), /on login: none, as firewall_enabled is false/);
    assert.deepEqual(await fromOutside(6817), ['open']);
    assert.equal(await login.run('find /etc /usr/local/sbin -name "*muster-firewall*"'), '');
  });
});
