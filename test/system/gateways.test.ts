import { cloudInit } from '../fakes/hosts/cloud-init.ts';
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { defaultRegion } from '../fakes/aws/environment.ts';
import type { Host } from '../fakes/hosts/host.ts';
import { startHost, startHosts } from '../fakes/hosts/hosts.ts';
import { assertCutOff, assertReaches } from '../fakes/hosts/probe.ts';

const template = (network: string, pools = '') => `
    cloud: aws
    image: debian-12
    login: {user: admin, key: ~/.ssh/id_ed25519}
    network: {ssh_from: [198.51.100.1/32], nat: false, ${network}}
    pools: {compute: {count: 1, size: t3.small}, ${pools}}`;

const config = (clientToClient: boolean) => `clouds:
  aws: {provider: aws, region: ${defaultRegion}}
templates:
  core:${template(`cidr: 10.1.0.0/16, gateway: {hub: true, client_to_client: ${clientToClient}}`)}
  east:${template('cidr: 10.2.0.0/16, gateway: {join: core}', 'gateway: {user_data: "#cloud-config\\nruncmd: [touch /srv/own]"}')}
  west:${template('cidr: auto, gateway: {join: core}')}
`;

test('a hub, two clients and a laptop, with real cloud-init and WireGuard', async (t) => {
  const hosts = await startHosts(t, cloudInit);
  const user = hosts.sandbox(config(false));
  const laptop = await startHost(t, '192.168.1.0/24');
  const privateKeys = new Set<string>();
  let output = '';

  async function muster(line: string): Promise<string> {
    const { stdout, stderr } = await user.run(line);
    output += stdout + stderr;
    await hosts.followRoutes();
    return stdout;
  }
  /** A cluster's private node and its gateway. */
  async function membersOf(cluster: string): Promise<[Host, Host]> {
    const { nodes } = (await user.json(`ls ${cluster}`)).clusters[0];
    const [node, gateway] = ['compute', 'gateway'].map((name) =>
      hosts.all().find(({ id }) => id === nodes.find(({ pool }: any) => pool === name).id)!,
    );
    privateKeys.add(await gateway.run('cat /etc/wireguard/muster/private.key'));
    return [node, gateway];
  }
  const bothWays = (check: typeof assertReaches, a: Host, b: Host) =>
    Promise.all([check(a, b.privateIp), check(b, a.privateIp)]);
  const routesOf = (host: Host) => host.run("ip route show proto static | cut -d' ' -f1 | xargs");

  await muster('up core --yes');
  await muster('up east --yes');
  await muster('up west --yes');
  const [[core, hub], [east, eastGateway], [west, westGateway]] = await Promise.all(
    ['core', 'east', 'west'].map(membersOf),
  );

  await t.test("each client's node and the hub's reach each other", async () => {
    await bothWays(assertReaches, east, core);
    await bothWays(assertReaches, west, core);
    await eastGateway.run('test -e /srv/own');
    assert.deepEqual([await routesOf(core), await routesOf(east)], ['10.2.0.0/16 10.3.0.0/16', '10.1.0.0/16']);
    // The nodes' own links take 1500 bytes.
    const socket = await east.run('exec 3</dev/tcp/$1/22; ss -tin dst $1', core.privateIp);
    assert.match(socket, / mss:1288 /);
  });

  await t.test('the hub keeps its clients apart, even if both send to each other', async () => {
    for (const [node, gateway, range] of [
      [east, eastGateway, '10.3.0.0/16'],
      [west, westGateway, '10.2.0.0/16'],
    ] as const) {
      await gateway.run('wg set muster0 peer $(wg show muster0 peers) allowed-ips 10.0.0.0/8');
      await gateway.run('ip route add $1 dev muster0', range);
      await node.run('ip route add $1 via $2 proto static', range, gateway.privateIp);
    }
    await bothWays(assertCutOff, east, west);
    // Nothing but the hub's rule stood in the way.
    await hub.run('nft delete table inet muster');
    await assertReaches(east, west.privateIp);
  });

  await t.test('a hub that is power-cycled comes back at its address, with its rule', async () => {
    const address = hub.publicIp;
    await muster('power off core/gateway001 --yes');
    await assertCutOff(east, core.privateIp);
    await muster('power on core/gateway001 --yes');
    assert.equal(hub.publicIp, address);
    await bothWays(assertReaches, east, core);
    assert.match(await hub.run('nft list table inet muster'), /iifname "muster0" oifname "muster0" drop/);
  });

  await t.test('a client that restarts behind Muster joins again by itself', async () => {
    await eastGateway.stop();
    await eastGateway.boot();
    await bothWays(assertReaches, east, core);
  });

  await t.test('clients reach each other once the hub allows it', async () => {
    user.configure(config(true));
    await muster('up core --update --yes');
    await bothWays(assertReaches, east, west);
  });

  await t.test('a laptop gets in with the config that is printed, until it is revoked', async () => {
    const publicKey = await laptop.run('umask 077; wg genkey | tee /srv/key | wg pubkey');
    const printed = await muster(`vpn add core ada --public-key ${publicKey} --yes`);
    const text = /\[Interface\][^]*PersistentKeepalive = \d+/.exec(printed)![0];
    await laptop.run(
      'umask 077; echo "${1/YOUR_PRIVATE_KEY/$(cat /srv/key)}" >/srv/wg0.conf; wg-quick up /srv/wg0.conf &>/srv/log',
      text,
    );
    await assertReaches(laptop, core.privateIp);
    await assertReaches(laptop, east.privateIp);
    const status = await muster('vpn status core');
    for (const name of ['east', 'west', 'ada']) assert.match(status, new RegExp(`^ *${name} .* up `, 'm'));

    await muster('vpn rm core ada --yes');
    await Promise.all([core, east, hub].map(({ privateIp }) => assertCutOff(laptop, privateIp)));
  });

  await t.test('a rebuilt gateway comes back joined, with a new key', async () => {
    await muster('rebuild west/gateway001 --yes');
    await membersOf('west');
    assert.equal(privateKeys.size, 4);
    await bothWays(assertReaches, west, east);
  });

  await t.test("a client leaves without breaking the other's connection", async () => {
    await east.run(
      `exec 3<>/dev/tcp/$1/22; read -r _ <&3; mkfifo /tmp/go
      (read -r _ </tmp/go; echo SSH-2.0-test >&3; timeout 20 head -c 100 <&3 | wc -c >/tmp/go) &>/dev/null &`,
      core.privateIp,
    );
    await muster('destroy west --yes');
    assert.equal(await east.run('echo >/tmp/go; cat /tmp/go'), '100');
    assert.deepEqual([await routesOf(core), await routesOf(east)], ['10.2.0.0/16', '10.1.0.0/16']);
    assert.equal(await hub.run('wg show muster0 peers'), await eastGateway.run('wg show muster0 public-key'));
  });

  await t.test('a rebuilt hub keeps its address, and its client learns the new key', async () => {
    const address = hub.publicIp;
    await muster('rebuild core/gateway001 --yes');
    const [, rebuilt] = await membersOf('core');
    assert.deepEqual([rebuilt.publicIp, privateKeys.size], [address, 5]);
    await bothWays(assertReaches, east, core);
  });

  await t.test('no private key is in the store, a journal, the output or a call to the cloud', async () => {
    const inFiles = (text: string) => spawnSync('grep', ['-rqF', '-e', text, user.folder]).status === 0;
    assert.ok(inFiles(await eastGateway.run('wg show muster0 public-key')));
    const said = output + JSON.stringify(hosts.aws.calls);
    for (const key of privateKeys) assert.ok(!inFiles(key) && !said.includes(key));
  });
});
