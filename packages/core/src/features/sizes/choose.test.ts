import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { meets, plainOffer } from '../../cloud/sizing.ts';
import { parseConfig } from '../../config/parse.ts';
import { formatProblem } from '../../model/config.ts';
import { formatGpus, type Gpus } from '../../model/gpu.ts';
import type { SizeWish } from '../../model/size-wish.ts';
import type { Pool } from '../../model/template.ts';
import { chooseTypes } from './choose.ts';
import { byCurrency } from './order.ts';
import type { PricedOffer } from './prices.ts';

const read = (size: string, provider = 'demo') =>
  parseConfig(
    `clouds: {c: {provider: ${provider}}}\ntemplates: {t: {cloud: c, image: debian-12, login: {user: admin, key: k}, pools: {p: {count: 4, size: ${size}}}}}`,
    'm.yaml',
  );
const usualPool = read('small').templates[0]!.pools[0]!;
const usd = (amount: number, currency = 'USD') => ({ amount, currency, asOf: null });
const gpu = (model: string, memoryGb: number, count = 1, vendor = 'nvidia'): Gpus => ({
  count,
  vendor,
  model,
  memoryMb: memoryGb * 1024,
});

function offer(
  type: string,
  cpus: number,
  gb: number,
  price: number | null,
  more: Partial<PricedOffer> = {},
): PricedOffer {
  return { ...plainOffer(type, { cpus, memoryMb: gb * 1024 }), price: price === null ? null : usd(price), ...more };
}

function choose(offers: PricedOffer[], wish: SizeWish, pool: Partial<Pool> = {}, present: string[] = []): string {
  const { chosen } = chooseTypes(offers, wish, { pool: { ...usualPool, ...pool }, present, mayStart: () => true });
  return chosen.map(({ type }) => type).join(' ');
}

test('a GPU is found as people type it, and never by a part of its name', () => {
  const cards = [
    gpu('A100', 40, 8),
    gpu('A100', 80),
    gpu('A10G', 22.35),
    gpu('T4', 16, 4),
    gpu('L4', 22.35),
    gpu('L40S', 44.7),
    gpu('RTX PRO Server 6000', 96),
    gpu('Radeon Pro V520', 8, 1, 'amd'),
  ];
  const found = (name: string) =>
    cards.flatMap((gpus, index) => (meets(offer('x', 1, 1, 1, { gpus }), { gpu: name }) ? index : [])).join('');
  const expected = {
    a100: '01',
    'A100-80GB': '1',
    'a100 40g': '01',
    'a100:2': '0',
    '4xT4': '3',
    '8 x t4': '',
    'nvidia t4': '3',
    'Tesla-T4': '3',
    a10: '2',
    l4: '4',
    'l4-24gb': '4',
    'rtx 6000': '6',
    amd: '7',
    nvidia: '0123456',
    any: '01234567',
    '2': '03',
    '80gb': '16',
    'amd t4': '',
    a1: '',
  };
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, found(name)])), expected);
  for (const [index, card] of cards.entries()) assert.match(found(formatGpus(card)), new RegExp(String(index)));
});

test('a wish is read alone or in a list, and a wrong one names its key', () => {
  const { templates, problems } = read('[c5.large, {memory: 64G, cpus: 16}]', 'aws, region: eu-west-1');
  assert.deepEqual(problems, []);
  assert.deepEqual(templates[0]!.pools[0]!.sizes, ['c5.large', '{cpus: 16, memory: 64}']);
  const wrong: [string, RegExp][] = [
    ['{cpu: 4}', /cpu: This key is unknown\. Did you mean cpus\?/],
    ['{}', /asks for nothing/],
    ['{memory: 512M}', /memory: "512M" is not an amount of memory/],
    ['{gpu: true}', /not a model of GPU/],
    ['{gpu: "t4:2", gpus: 4}', /another count already/],
    ['{cpus: 2}, reservation: cr-1', /reserved by type/],
  ];
  for (const [size, message] of wrong) assert.match(read(size).problems.map(formatProblem).join('\n'), message);
});

test('a wish passes over what would surprise, and takes it only when nothing else fits', () => {
  const surprising = [
    offer('burst', 4, 16, 0.1, { caveat: 'burstable' }),
    offer('arm', 4, 16, 0.09, { architecture: 'arm64' }),
    offer('metal', 4, 16, 0.01, { caveat: 'specialized' }),
    offer('gpu', 4, 16, 0.02, { gpus: gpu('T4', 16) }),
    offer('radeon', 4, 16, 0.01, { gpus: gpu('V520', 8, 1, 'amd') }),
  ];
  const plain = [
    offer('dear', 4, 16, 0.26),
    offer('b', 8, 16, 0.24),
    offer('a', 4, 16, 0.2),
    offer('tiny', 2, 16, 0.05),
  ];
  assert.equal(choose([...surprising, ...plain], { cpus: 4 }), 'a b');
  assert.equal(choose(surprising, { cpus: 4 }), 'burst');
  assert.equal(choose(surprising, { cpus: 4, arch: 'arm64' }), 'arm');
  assert.equal(choose(surprising, { gpu: 'any' }), 'gpu');
  assert.equal(choose(surprising.slice(2), { cpus: 4 }), '');
});

test('quota moves the choice, but not to a type that costs many times as much', () => {
  const offers = [
    offer('none', 4, 16, 0.2, { room: 0 }),
    offer('few', 4, 16, 0.3, { room: 1 }),
    offer('enough', 4, 16, 0.39, { room: 4 }),
  ];
  assert.equal(choose(offers, { cpus: 4 }), 'enough');
  assert.equal(choose(offers, { cpus: 4 }, { count: 0 }), 'few');
  assert.equal(choose(offers, { cpus: 4 }, {}, ['none']), 'none');
  assert.equal(choose([offers[0]!, offer('huge', 96, 768, 9, { room: 9 })], { cpus: 4 }), 'none');
});

test('with no prices, or only that of a far larger type, the smallest fit is taken', () => {
  const offers = [
    offer('large', 8, 16, null),
    offer('b', 4, 16, null),
    offer('a', 4, 16, null),
    offer('ram', 4, 64, null),
  ];
  assert.equal(choose(offers, { cpus: 3 }), 'a b');
  assert.equal(choose([...offers, offer('huge', 64, 256, 3)], { cpus: 3 }), 'a b');
  assert.equal(choose([...offers, offer('priced', 4, 32, 0.3)], { cpus: 3 }), 'priced');
});

test('currencies are sorted apart, and unknown prices come last', () => {
  const offers = [
    offer('none', 1, 1, null),
    offer('u2', 1, 1, 2),
    offer('yen', 1, 1, null, { price: usd(1.5, 'JPY') }),
    offer('u1', 2, 1, 1),
  ];
  assert.deepEqual(
    byCurrency(offers).map((group) => group.map(({ type }) => type)),
    [['u1', 'u2'], ['yen'], ['none']],
  );
});

test('whatever is on offer, each chosen type fits and suits, in whichever order the cloud lists them', () => {
  const anOffer = fc.record({
    cpus: fc.constantFrom(2, 4, 16),
    memoryMb: fc.constantFrom(4096, 16_384, 65_536),
    price: fc.option(fc.integer({ min: 10, max: 30 }).map((amount) => usd(amount))),
    spot: fc.boolean(),
    fabric: fc.boolean(),
    zones: fc.subarray(['a', 'b']),
    room: fc.option(fc.nat(6)),
    architecture: fc.constantFrom('x86_64' as const, 'arm64' as const),
    caveat: fc.constantFrom(null, 'burstable' as const),
  });
  const aPool = fc.record({
    spot: fc.boolean(),
    fabric: fc.constantFrom(undefined, true as const),
    zone: fc.constantFrom(null, 'a'),
  });
  fc.assert(
    fc.property(fc.array(anOffer, { maxLength: 40, size: 'max' }), aPool, (shapes, pool) => {
      const offers = shapes.map((shape, index) => offer(`t${index}`, 0, 0, null, shape));
      const wish = { cpus: 4, memoryGb: 16 };
      const names = choose(offers, wish, pool);
      assert.equal(choose(offers.toReversed(), wish, pool), names);
      const fit = offers.filter(
        (it) =>
          it.cpus >= 4 &&
          it.memoryMb >= 16_384 &&
          (it.spot || !pool.spot) &&
          (it.fabric || !pool.fabric) &&
          (!pool.zone || it.zones!.includes('a')),
      );
      const chosen = names
        .split(' ')
        .filter(Boolean)
        .map((name) => fit.find(({ type }) => type === name)!);
      assert.equal(chosen.length > 0, fit.length > 0);
      for (const one of chosen) {
        assert.equal(one.architecture, chosen[0]!.architecture);
        if (chosen[0]!.price) assert.ok(one.price!.amount <= 1.25 * chosen[0]!.price.amount);
      }
    }),
    { seed: 24, numRuns: 200 },
  );
});
