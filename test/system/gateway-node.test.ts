import { cloudInit } from '../fakes/hosts/cloud-init.ts';
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gatewayPackagesScript } from '../../packages/core/src/cloud/wireguard/packages.ts';
import { openTunnels } from '../../packages/core/src/features/gateways/node/tunnels.ts';
import { gatewayUserData } from '../../packages/core/src/features/gateways/node/user-data.ts';
import type { Host } from '../fakes/hosts/host.ts';
import { startHost } from '../fakes/hosts/hosts.ts';
import { assertCutOff, assertReaches } from '../fakes/hosts/probe.ts';
import { runCloudInit, seed } from '../fakes/hosts/seed.ts';

/** Runs the commands as the login user, with no SSH. */
function tunnelsOf(host: Host) {
  const run = (_: unknown, command: string, { input }: { input: string }) =>
    host.attempt(
      `printf %s "$2" | SSH_CONNECTION='198.51.100.1 1 x 22' runuser -u admin -- sh -c "$1"`,
      command,
      input,
    );
  return openTunnels({ run } as any, { name: 'gateway001' } as any, new AbortController().signal);
}

/** Stands in for a program, and notes its arguments in /tmp/calls. */
function fake(host: Host, program: string, then = ''): void {
  const script = `#!/bin/sh\necho ${program} "$@" >>/tmp/calls\n${then}\n`;
  writeFileSync(join(host.root, 'usr/local/sbin', program), script, { mode: 0o755 });
}

const withGateway = { unpacked: cloudInit, userData: gatewayUserData(null) };

test("a gateway's first boot", async (t) => {
  const host = await startHost(t, '10.9.0.0/24', withGateway);
  const tunnels = tunnelsOf(host);
  fake(host, 'apt-get');

  await t.test('passes the schema, forwards, and makes a key that only root can read and no log holds', async () => {
    assert.match(await host.run('cloud-init schema --config-file /var/lib/cloud/seed/nocloud/user-data'), /^Valid/);
    const { publicKey, wiring } = await tunnels.status();
    assert.equal(wiring, null);
    assert.equal(publicKey, await host.run('wg pubkey </etc/wireguard/muster/private.key'));
    assert.equal(await host.run('stat -c %a /etc/wireguard/muster/private.key'), '600');
    assert.equal(await host.run('cat /proc/sys/net/ipv4/ip_forward'), '1');
    const search = 'grep -rlFf /etc/wireguard/muster/private.key /var/log/{cloud-init*,boot.log} /var/lib/cloud /run';
    assert.equal((await host.attempt(search)).code, 1);
  });

  const config = `#cloud-config
packages: [cowsay]
write_files: [{path: /tmp/written, content: "grüß\\n"}]
runcmd: [cat /tmp/written >/tmp/ran]
`;
  const script = '#!/bin/sh\necho grüß >/tmp/ran\n';
  const multipart = `Content-Type: multipart/mixed; boundary="b"\nMIME-Version: 1.0\n
--b\nContent-Type: text/cloud-config\n\nwrite_files: [{path: /tmp/written, content: one}, {path: /tmp/bad, owner: nobody-at-all}]
--b\nContent-Type: text/x-shellscript\n\n#!/bin/sh\ncp /tmp/written /tmp/ran\n--b--\n`;
  writeFileSync(join(host.root, 'srv/included'), config);
  const kinds = [
    ['a cloud-config with a BOM and CRLF', `\uFEFF${config.replaceAll('\n', '\r\n')}`, 'grüß'],
    ['a script', script, 'grüß'],
    ['a multipart, one of whose files cannot be written', multipart, 'one'],
    ['an include', '#include\nfile:///srv/included', 'grüß'],
    ['a jinja template', `## template: jinja\n${config.replace('grüß', '{{ v1.platform }}')}`, 'nocloud'],
  ];
  for (const [kind, usersOwn, expected] of kinds)
    await t.test(`is merged with ${kind}`, async () => {
      await host.run('rm -rf /var/lib/cloud /run/cloud-init /etc/wireguard/muster /tmp/*');
      await assert.rejects(tunnels.status(), /gateway001 has no WireGuard key/);
      seed(host.root, 'another', gatewayUserData(usersOwn));
      await host.run(runCloudInit);
      await tunnels.status();
      assert.equal(await host.run('cat /tmp/ran'), expected);
      if (!usersOwn.includes('cowsay')) return;
      assert.match(await host.run('cat /tmp/calls'), /install cowsay/);
      await host.run('cloud-init schema --config-file /var/lib/cloud/instance/cloud-config.txt');
    });

  await t.test('installs only what is missing, with apt or dnf, and tries again', async () => {
    const install = () => host.run(': >/tmp/calls; sh -c "$1"; cat /tmp/calls', gatewayPackagesScript);
    assert.equal(await install(), '');
    await host.run('rm /usr/bin/wg');
    assert.match(await install(), /^apt-get install .* wireguard-tools nftables$/m);
    await host.run('rm /usr/local/sbin/apt-get /usr/bin/apt-get');
    fake(host, 'sleep');
    fake(host, 'dnf', 'grep -q sleep /tmp/calls');
    assert.match(await install(), /^(dnf install .* wireguard-tools nftables)\nsleep 5\n\1$/);
    fake(host, 'dnf', 'false');
    await assert.rejects(install(), /could not install wireguard-tools nftables/);
  });
});

test('two gateways', async (t) => {
  const ranges = ['10.1.0.0/16', '10.2.0.0/16'];
  const [hub, client] = await Promise.all(ranges.map((range) => startHost(t, range, withGateway)));
  const [atHub, atClient] = [hub, client].map(tunnelsOf);
  const [hubKey, clientKey] = [(await atHub.status()).publicKey, (await atClient.status()).publicKey];
  const peer = { publicKey: clientKey, ranges: [ranges[1]], label: 'cluster: a/b' };
  const laptop = { publicKey: `${'A'.repeat(42)}E=`, ranges: ['100.64.0.2/32', '192.168.7.0/24'], label: 'laptop' };
  const wiring = { listenPort: 4500, localRange: ranges[0], peerToPeer: false, peers: [peer] };
  const toHub = { publicKey: hubKey, ranges: [ranges[0]], endpoint: `${hub.publicIp}:4500`, label: '' };
  const joining = { localRange: ranges[1], peerToPeer: false, peers: [toHub] };
  const routes = () => hub.run("ip route show dev muster0 | cut -d' ' -f1 | xargs");

  await t.test('speak from their own addresses, under a strict rp_filter', async () => {
    for (const host of [hub, client]) await host.run('echo 1 >/proc/sys/net/ipv4/conf/all/rp_filter');
    await atHub.wire(wiring);
    assert.equal((await atHub.status()).handshakes.get(clientKey)!.sinceMs, null);
    await atClient.wire(joining);
    await assertReaches(client, hub.privateIp);
    await assertReaches(hub, client.privateIp);
    assert.deepEqual((await atHub.status()).wiring, wiring);
  });

  await t.test('keep their session while others come and go', async () => {
    const session = () => hub.run('wg show muster0 endpoints | grep -F "$1"', clientKey);
    const [before, { receivedBytes }] = [await session(), (await atHub.status()).handshakes.get(clientKey)!];
    await atHub.wire({ ...wiring, peers: [laptop, peer] });
    assert.equal(await routes(), '10.2.0.0/16 100.64.0.2 192.168.7.0/24');
    await atHub.wire(wiring);
    assert.equal(await routes(), '10.2.0.0/16');
    await atClient.wire(joining);
    await assertReaches(client, hub.privateIp);
    assert.equal(await session(), before);
    assert.ok((await atHub.status()).handshakes.get(clientKey)!.receivedBytes > receivedBytes);
  });

  await t.test('refuse a bad value, and do not keep a wiring that failed', async () => {
    const kept = () => readFileSync(join(hub.root, 'etc/wireguard/muster/wiring.sh'), 'utf8');
    const before = kept();
    for (const bad of [
      { label: 'two\nlines' },
      { publicKey: `${clientKey}\n` },
      { ranges: ["10.3.0.0/16'"] },
      { ranges: ['0.0.0.0/0'] },
      { endpoint: '$HOME:1' },
    ])
      await assert.rejects(atHub.wire({ ...wiring, peers: [{ ...peer, ...bad }] }), /left as they are: peers\.0\./);
    await assert.rejects(atHub.wire({ ...wiring, peers: [peer, { ...laptop, ranges: peer.ranges }] }), /share a range/);
    await assert.rejects(atHub.wire({ ...wiring, localRange: '10.7.0.0/16' }), /no address in 10\.7\.0\.0\/16/);
    const lockOut = { ...wiring, peers: [peer, { ...laptop, ranges: ['198.51.100.0/30'] }] };
    await assert.rejects(atHub.wire(lockOut), /from 198\.51\.100\.1, and routing 198\.51\.100\.0\/30 .* lock it out/);
    assert.equal(kept(), before);
  });

  await t.test("open the image's own firewall, and cut off a peer that is left out", async () => {
    fake(hub, 'firewall-cmd');
    fake(hub, 'ufw', 'echo Status: active');
    await atHub.wire({ ...wiring, peers: [] });
    const calls = await hub.run('cat /tmp/calls');
    assert.match(calls, /--permanent --add-port=4500\/udp[^]*ufw allow 4500\/udp/);
    await assertCutOff(client, hub.privateIp);
    assert.equal((await atHub.status()).handshakes.size, 0);
  });
});
