import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import * as fc from 'fast-check';
import { requireGatewaySupport } from '../../../packages/core/src/features/gateways/support.ts';
import { loadConfig } from '../../../packages/core/src/config/load.ts';
import type { Members } from '../../../packages/core/src/features/gateways/members.ts';
import { requireDistinct, withFreeRange } from '../../../packages/core/src/features/gateways/ranges.ts';
import { hubRanges, hubWiring, rangesBeyond, spokesOf } from '../../../packages/core/src/features/gateways/spokes.ts';
import { formatCidr, parseCidr, sizeOf } from '../../../packages/core/src/base/cidr.ts';
import type { Cluster } from '../../../packages/core/src/model/cluster.ts';
import { MusterError } from '../../../packages/core/src/base/errors.ts';
import { hubSettings, rangeOf, takesSetup, withPickedRange } from '../../../packages/core/src/model/link.ts';
import { planAdmit } from '../../../packages/core/src/features/gateways/plan/vpn.ts';
import { asLaunched } from '../../../packages/core/src/features/gateways/node/launch-template.ts';
import { wiringSchema } from '../../../packages/core/src/cloud/wireguard/wiring.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { keyOf } from './site.ts';

const folder = scratchFolder();
after(() => rmSync(folder, { recursive: true }));
const example = readFileSync(new URL('../../../examples/gateways.yaml', import.meta.url), 'utf8');

function load(text: string) {
  writeFileSync(join(folder, 'muster.yaml'), text);
  return loadConfig(join(folder, 'muster.yaml'));
}

const { templates, clouds, problems } = load(example);
const [core, storage] = templates;

test('the example gives each template one public gateway, which Ansible leaves alone', () => {
  assert.deepEqual(problems, []);
  const gateways = templates.map(({ pools }) => pools.find(({ name }) => name === 'gateway')!);
  assert.deepEqual(
    gateways.map(({ count, publicIp, sizes }) => [count, publicIp, ...sizes]),
    [
      [1, true, 'medium'],
      [1, true, 'small'],
    ],
  );
  const grouped = { ...core, pools: [{ ...gateways[0], groups: ['x'] }] };
  assert.deepEqual(
    [takesSetup(core, 'login'), takesSetup(core, 'gateway'), takesSetup(grouped, 'gateway')],
    [true, false, true],
  );
});

test('a faulty gateway is refused, with its key and the fix', () => {
  for (const [from, to, error] of [
    ['{ join: core }', 'client', /network.gateway: .*Write `gateway: hub`/],
    ['{ join: core }', '{ join: core, port: 1 }', /gateway.port: Only a hub has this setting/],
    ['{ join: core }', '{ join: core, hub: true }', /A hub cannot join another/],
    ['hub: true,', 'hub: false,', /a hub or join one/],
    ['hub: true,', 'hub: true, port: 70000,', /is not a port/],
    ['hub: true,', 'hub: true, peer_range: 10.10.1.0/24,', /overlaps the network's cidr/],
    ['cidr: auto', 'existing: x', /needs a network that Muster creates/],
    ['cidr: auto', 'cidr: auto\n      subnet: 10.0.0.0/24', /the subnet is picked too/],
    ['{ size: medium }', '{ count: 2 }', /gateway.count: .*always has one node/],
    ['{ size: medium }', '{ spot: true }', /gateway.spot: /],
    ['{ size: medium }', '{ public_ip: false }', /needs a public address/],
    ['login: { user: ubuntu, key: ~/.ssh/id_ed25519 }', '', /login: Muster configures a gateway over SSH/],
  ] as const)
    assert.match(
      load(example.replace(from, to))
        .problems.map(({ message }) => message)
        .join('\n'),
      error,
    );
});

test("a cloud must have gateways, and room for the user's data beside Muster's", async () => {
  const withData = (userData: string) => ({ ...core, pools: core.pools.map((pool) => ({ ...pool, userData })) });
  const [login, gateway] = (await asLaunched(withData('#!/bin/sh\necho mine'))).pools;
  assert.equal(login.userData, '#!/bin/sh\necho mine');
  assert.match(gateway.userData!, /multipart[^]*wireguard/);
  await requireGatewaySupport(clouds[0], core);
  await assert.rejects(
    requireGatewaySupport(clouds[0], withData(`#!${'x'.repeat(16_000)}`)),
    /gateway.user_data, with what Muster adds/,
  );
  await assert.rejects(
    requireGatewaySupport({ name: 'zurich', provider: 'cloudscale', settings: {} }, core),
    /zurich is on cloudscale.ch/,
  );
});

const range = fc
  .tuple(fc.nat(15), fc.nat(255), fc.integer({ min: 13, max: 24 }))
  .map(([second, third, bits]) => formatCidr(parseCidr(`10.${second}.${third}.0/${bits}`)!));

function meet(one: string, other: string) {
  const [a, b] = [parseCidr(one)!, parseCidr(other)!];
  return a.first < b.first + sizeOf(b) && b.first < a.first + sizeOf(a);
}

test('auto picks a free range, which is no edit of the template', () => {
  const property = fc.property(fc.array(range), fc.array(range), (taken, shunned) => {
    const template = withFreeRange(storage, taken, shunned);
    assert.ok(![...taken, ...shunned].some((other) => meet(other, rangeOf({ template }))));
    assert.deepEqual(withPickedRange(storage, template), template);
  });
  fc.assert(property, { seed: 11, numRuns: 40 });
  assert.equal(rangeOf({ template: withFreeRange(storage, ['10.1.0.0/24'], ['0.0.0.0/0']) }), '10.2.0.0/16');
  assert.throws(() => withFreeRange(storage, ['0.0.0.0/0'], []), /Write a range in place of auto/);
});

test('newcomers are refused just when they overlap, and those admitted get sound routes that any store keeps', () => {
  const property = fc.property(
    fc.boolean(),
    fc.array(fc.tuple(fc.boolean(), range), { maxLength: 8 }),
    (shared, newcomers) => {
      const hub = { id: 'h', name: 'core', template: core } as Cluster;
      const alone: Members = {
        hub,
        settings: { ...hubSettings(hub)!, clientToClient: shared },
        clients: [],
        departed: new Map(),
      };
      let members = alone;
      const held = [rangeOf(hub)];
      for (const [index, [isSite, cidr]] of newcomers.entries()) {
        const [name, publicKey] = [`n${index}`, keyOf(String(index))];
        const template = { ...storage, network: { ...storage.network, cidr } };
        const next = isSite
          ? { ...members, hub: planAdmit(members, spokesOf(members), { name, publicKey, routes: [cidr] }).cluster }
          : { ...members, clients: [...members.clients, { id: name, name, template, link: { publicKey } } as Cluster] };
        const spokes = spokesOf(next);
        const admit = () =>
          requireDistinct(
            next,
            spokes,
            spokes.find((spoke) => spoke.name === name)!,
            () => true,
          );
        if (held.some((other) => meet(other, cidr))) {
          assert.throws(admit, MusterError);
          continue;
        }
        admit();
        held.push(cidr);
        members = next;
      }
      const wiring = wiringSchema.parse(hubWiring(members, spokesOf(members)));
      const routed = hubRanges(members, spokesOf(members));
      const guestsRange = members.hub.vpn ? ['100.64.0.0/24'] : [];
      assert.deepEqual(routed, [...held.slice(1), ...guestsRange].toSorted());
      for (const own of held.slice(1)) {
        const expected = shared ? [...held, ...guestsRange].filter((other) => other !== own) : [held[0]];
        assert.deepEqual(rangesBeyond(members, routed, [own]), expected.toSorted());
      }
      assert.deepEqual(hubWiring(alone, spokesOf(alone, wiring)), wiring);
    },
  );
  fc.assert(property, { seed: 11, numRuns: 60 });
});
