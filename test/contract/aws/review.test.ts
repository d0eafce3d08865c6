import assert from 'node:assert/strict';
import { test } from 'node:test';
import { contains, parseCidr, roomIn } from '../../../packages/core/src/base/cidr.ts';
import type { Network, Pool } from '../../../packages/core/src/model/template.ts';
import { aws } from '../../../packages/core/src/providers/aws/definition.ts';
import { layOut, type OwnNetwork } from '../../../packages/core/src/providers/aws/network/layout.ts';
import { addSubnets } from '../../../packages/core/src/providers/aws/network/more-subnets.ts';
import { aPool, aTemplate, ownNetwork } from '../providers/fixtures.ts';

const objections = (pools: Pool[], network?: Network) =>
  aws.review(aTemplate(pools, network)).map(({ path, message }) => `${path.join('.')}: ${message}`);
const manyTags = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`t${index}`, '']));
const manyRanges = (count: number) => Array.from({ length: count }, (_, index) => `192.0.2.${index}/32`);

test('accepts what lies just within each limit', () => {
  const pool = aPool('a', {
    sizes: ['xlarge', 'u-6tb1.metal', 'm7i-flex.large'],
    image: 'ami-0123456789abcdef0',
    zone: 'us-west-2-lax-1a',
    userData: 'x'.repeat(16_384),
    disk: { sizeGb: 160, type: null },
    settings: { disk_iops: 80_000 },
    tags: { ...manyTags(43), ['k'.repeat(128)]: 'é'.repeat(256) },
  });
  assert.deepEqual(objections([pool], ownNetwork({ sshFrom: manyRanges(59) })), []);
  assert.deepEqual(
    objections([aPool('a')], ownNetwork({ cidr: '10.0.0.0/28', subnet: '10.0.0.0/28', nat: false })),
    [],
  );
  assert.deepEqual(objections([]), []);
});

const badPools: [Partial<Pool>, RegExp][] = [
  [{ sizes: ['smal'] }, /^pools.a.size: .*Did you mean small\?/],
  [{ sizes: ['C5.Large'] }, /Did you mean c5.large\?/],
  [{ image: 'ubuntu-24.4' }, /^pools.a.image: .*Did you mean ubuntu-24.04\?/],
  [{ image: 'ami-xyz' }, /8 or 17 hexadecimal/],
  [{ zone: 'eu-west-1' }, /^pools.a.zone: /],
  [{ userData: 'é'.repeat(8193) }, /^pools.a.user_data: This is 16386 bytes/],
  [{ disk: { sizeGb: null, type: 'st1' } }, /^pools.a.disk.type: /],
  [{ disk: { sizeGb: 20_000, type: 'gp2' } }, /at most 16384 GB/],
  [{ settings: { disk_iops: 2999 } }, /^pools.a.disk_iops: .*gp3 has 3000 to 80000 IOPS/],
  [{ disk: { sizeGb: 8, type: null }, settings: { disk_iops: 4001 } }, /500 IOPS for each GB.*9 GB or more/],
  [{ disk: { sizeGb: 2000, type: 'io1' }, settings: { disk_iops: 64_001 } }, /io1 has 100 to 64000/],
  [{ disk: { sizeGb: 20, type: 'io1' }, settings: { disk_iops: 1001 } }, /at most 50 IOPS/],
  [{ disk: { sizeGb: 20, type: 'io2' }, settings: { disk_iops: 20_001 } }, /at most 1000 IOPS/],
  [{ tags: { 'AWS:x': '' } }, /^pools.a.tags.AWS:x: .*reserved/],
  [{ tags: { 'muster:cluster': '' } }, /reserved/],
  [{ tags: { Name: 'x' } }, /names each node itself/],
  [{ tags: { ['k'.repeat(129)]: '' } }, /1 to 128/],
  [{ tags: { k: 'v'.repeat(257) } }, /at most 256/],
  [{ tags: manyTags(45) }, /room for 44/],
];
const badNetworks: [Network, RegExp][] = [
  [ownNetwork({ cidr: '10.0.0.0/8', subnet: '10.0.0.0/9' }), /^network.cidr: .*too large/],
  [ownNetwork({ subnet: '10.0.0.0/29' }), /^network.subnet: .*too small/],
  [ownNetwork({ subnet: '10.0.0.0/16' }), /^network.subnet: .*no room.*NAT gateway/],
  [ownNetwork({ sshFrom: manyRanges(60) }), /^network.ssh_from: /],
  [{ kind: 'existing', ids: ['vpc-01234567'], sshFrom: [] }, /^network.existing: vpc-01234567 is not a subnet/],
];
for (const [found, expected] of [
  ...badPools.map(([changes, pattern]) => [objections([aPool('a', changes)]), pattern] as const),
  ...badNetworks.map(([network, pattern]) => [objections([aPool('a')], network), pattern] as const),
]) {
  test(`objects once, with ${expected.source}`, () => {
    assert.equal(found.length, 1, found.join('\n'));
    assert.match(found[0], expected);
  });
}

test('refuses an endpoint with credentials, without repeating them', () => {
  for (const endpoint of ['https://me:hunter2@localhost', 'me:hunter2@localhost', 'http://localhost?key=hunter2']) {
    const { error } = aws.cloudKeys.endpoint.safeParse(endpoint);
    assert.equal(error?.issues.length, 1);
    assert.doesNotMatch(error.message, /hunter2/);
  }
  assert.equal(aws.cloudKeys.endpoint.parse('http://127.0.0.1:5000'), 'http://127.0.0.1:5000');
});

test("refuses a cloud's tags that a stack or a volume could not take", () => {
  for (const tags of [{ team: '' }, { Name: 'x' }, { 'aws:x': 'y' }, manyTags(41)])
    assert.equal(aws.cloudKeys.tags.safeParse(tags).error?.issues.length, 1);
  assert.deepEqual(aws.cloudKeys.tags.parse({ team: 'physics' }), { team: 'physics' });
});

test('a default network has room for a private and a public subnet in each of six zones, one after another', () => {
  const network = ownNetwork({ subnet: '10.0.0.0/17' }) as OwnNetwork;
  let { subnets } = layOut(network, [aPool('login', { publicIp: true }), aPool('compute')], 'a')!;
  for (const zone of 'bcdef')
    for (const side of ['private', 'public'] as const)
      subnets = addSubnets(network.cidr, subnets, [{ zone, side, addresses: 1 }])!;
  assert.deepEqual(
    subnets.map(({ cidr }) => parseCidr(cidr)!.bits),
    [17, 20, 20, 20, 20, 20, 20, 20, 21, 22, 23, 24],
  );
});

test('carves subnets that are aligned, apart, inside the VPC and large enough, wherever the main one lies', () => {
  const pools = [
    aPool('login', { publicIp: true }),
    aPool('b', { zone: 'b', count: 20 }),
    aPool('c', { zone: 'c', count: 3 }),
    aPool('d', { zone: 'c', publicIp: true }),
  ];
  for (const subnet of ['10.0.0.0/25', '10.0.0.128/25', '10.0.0.64/26', '10.0.0.96/27', '10.0.0.224/27']) {
    const { subnets, homes } = layOut(ownNetwork({ cidr: '10.0.0.0/24', subnet }) as OwnNetwork, pools, 'a')!;
    const ranges = subnets.map(({ cidr }) => parseCidr(cidr)!);
    assert.equal(subnets[0].cidr, subnet);
    for (const range of ranges) {
      assert.ok(contains(parseCidr('10.0.0.0/24')!, range) && range.bits <= 28);
      assert.equal(ranges.filter((other) => contains(other, range)).length, 1);
    }
    for (const pool of pools) {
      const home = subnets.find(({ name }) => name === homes.get(pool.name))!;
      assert.deepEqual([home.zone, home.side], [pool.zone ?? 'a', pool.publicIp ? 'public' : 'private']);
      assert.ok(roomIn(parseCidr(home.cidr)!) >= pool.count);
    }
  }
});
