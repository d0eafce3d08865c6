import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import type { Batch } from '../../packages/core/src/cloud/contract.ts';
import type { Cluster } from '../../packages/core/src/model/cluster.ts';
import type { Pool, Template } from '../../packages/core/src/model/template.ts';
import { aBatch, aPool, aTemplate, aWatch, idsOf, ownNetwork, verdicts } from '../contract/providers/fixtures.ts';
import { publishedPolicies } from '../fakes/aws/iam/evaluator.ts';
import { stageAws } from '../fakes/aws/stage.ts';

const { aws, open, planned, prepared } = await stageAws();
const provider = open();
const [zoning, editing] = await Promise.all([provider.zoning!(), provider.editing!()]);
const [a, b, c] = ['eu-west-1a', 'eu-west-1b', 'eu-west-1c'];
const [one, two] = ['cr-0123456789abcdef0', 'cr-0123456789abcdef1'];
const defaultNetwork = ownNetwork({ subnet: '10.0.0.0/17' });

const lab = (changes: Partial<Pool> = {}, network = defaultNetwork) =>
  aTemplate([aPool('work', { sizes: ['c5.large'], ...changes })], network);
const launch = (cluster: Cluster, numbers: number[], more: Partial<Batch> = {}) =>
  provider.launch(cluster, { ...aBatch(cluster, 'work', numbers), ...more });
const opened = async (cluster: Cluster, zone: string, isMove = false): Promise<Cluster> => ({
  ...cluster,
  resolution: await zoning.open(cluster, { pool: 'work', zone, isMove }, aWatch()),
});
const listed = async (cluster: Cluster) =>
  (await provider.machines(cluster))
    .toSorted((x, y) => x.number - y.number)
    .map(({ zone, market }) => `${zone} ${market}`);
const zonesOf = async (cluster: Cluster) => (await zoning.offers(cluster, 'work')).map(({ name }) => name);
const lastLaunch = () => aws.calls.findLast(({ action }) => action === 'RunInstances')!.params;

async function updated(cluster: Cluster, template: Template): Promise<Cluster> {
  const next = { ...cluster, template, resolution: (await editing.revise(cluster, template)).resolution };
  await editing.update(next, aWatch());
  return next;
}

async function destroy(cluster: Cluster): Promise<void> {
  const ids = (await provider.machines(cluster)).map(({ id }) => id);
  await provider.remove(cluster, ids);
  await provider.tearDown(cluster, aWatch());
  assert.deepEqual(await aws.leftovers(), []);
}

function ahead(cluster: Cluster, count: number) {
  const [pool] = cluster.template.pools;
  const machines = [{ action: 'launch' as const, pool, types: pool.sizes, count, required: count }];
  return open().preflight!([{ cluster, network: false, machines, released: [], volumes: [] }]);
}

function withLastPolicy(): void {
  aws.iam.grantOnly({ main: publishedPolicies()['iam-policy.json'] });
}

describe('zones', () => {
  test('a default network has room for every zone, behind its one NAT gateway, with the main policy alone', async () => {
    withLastPolicy();
    let cluster = await prepared(lab({ zones: 'any' }));
    assert.deepEqual(await zonesOf(cluster), [a, b, c]);
    cluster = await opened(await opened(cluster, b), c);
    const updates = aws.count('UpdateStack');
    assert.deepEqual(await opened(cluster, b), cluster);
    assert.equal(aws.count('UpdateStack'), updates);

    cluster = await updated(cluster, lab({ zones: 'any', count: 3 }));
    for (const [index, zone] of [undefined, b, c].entries()) idsOf(await launch(cluster, [index + 1], { zone }));
    // A rebuild keeps its address, and so its zone.
    const second = (await provider.machines(cluster)).find(({ zone }) => zone === b)!;
    idsOf(await launch(cluster, [4], { own: { ip: second.privateIp!.replace(/\d+$/, '200') } }));
    assert.deepEqual(
      await listed(cluster),
      [a, b, c, b].map((zone) => `${zone} on-demand`),
    );
    const { RouteTables } = await aws.ec2.describeRouteTables();
    const behindNat = RouteTables!.filter(({ Routes }) => Routes!.some(({ NatGatewayId }) => NatGatewayId));
    const subnets = behindNat.flatMap(({ Associations }) => Associations!.map(({ SubnetId }) => SubnetId));
    for (const { SubnetId } of await aws.instances()) assert.ok(subnets.includes(SubnetId));
    await destroy(cluster);
  });

  test('a move shows in volumes and in the recovery metadata, and outlasts an update', async () => {
    const cluster = await updated(await opened(await prepared(lab()), c, true), lab({ count: 2 }));
    assert.equal(zoning.homeOf(cluster, 'work'), c);
    assert.equal(await (await provider.volumes!()).zoneOf(cluster, 'work'), c);
    const back = await opened(cluster, a, true);
    assert.deepEqual((await provider.readRecoveryMetadata(cluster.id))!.resolution, back.resolution);
    assert.equal(zoning.homeOf(back, 'work'), a);
  });

  test('a subnet whose record was lost is neither overlapped nor taken for another', async () => {
    const before = await prepared(lab({ zones: 'any' }));
    const withFar = aTemplate([...before.template.pools, aPool('far', { zone: c })], defaultNetwork);
    const stale = { ...before, template: withFar, resolution: (await editing.revise(before, withFar)).resolution };
    await opened(before, b);
    await assert.rejects(editing.update(stale, aWatch()), { kind: 'conflict', message: /clash.*--update/ });
    const mended = await updated({ ...stale, updating: true }, withFar);
    idsOf(await provider.launch(mended, aBatch(mended, 'far', [1])));
    idsOf(await launch(await opened(before, c), [2], { zone: c }));
    idsOf(await launch(await opened(before, b), [3], { zone: b }));
    assert.deepEqual(await listed(before), [`${c} on-demand`, `${c} on-demand`, `${b} on-demand`]);
    await destroy(before);
  });

  test('an update that is rolled back, or still under way, opens nothing twice', async () => {
    const cluster = await prepared(lab());
    aws.faults.failStack('AWS::EC2::Subnet', 'The maximum number of subnets has been reached.');
    await assert.rejects(opened(cluster, b), { kind: 'quota', message: /UPDATE_ROLLBACK_COMPLETE/ });
    const controller = new AbortController();
    const watch = { signal: controller.signal, report: () => controller.abort(new Error('enough')) };
    await assert.rejects(zoning.open(cluster, { pool: 'work', zone: b, isMove: false }, watch), /enough/);
    idsOf(await launch(await opened(cluster, c), [1], { zone: c }));
    assert.deepEqual(await listed(cluster), [`${c} on-demand`]);
    await destroy(cluster);
  });

  test('a network whose two subnets fill it says so', async () => {
    const cluster: any = await planned(lab());
    cluster.resolution.details.network.subnets[1].cidr = '10.0.128.0/17';
    await provider.prepare(cluster, aWatch());
    const full = /10\.0\.0\.0\/16 has no room for a subnet in eu-west-1b.*start a new cluster/;
    await assert.rejects(opened(cluster, b), { kind: 'capacity', message: full });
    await assert.rejects(editing.revise(cluster, lab({ zones: [a, b] })), { message: full });
    assert.match((await editing.revise(cluster, lab({ zones: 'any' }))).notes.join(), full);
  });

  test('the plan of a new cluster names the pools that may move', async () => {
    const pools = [aPool('free'), aPool('fixed', { zone: a }), aPool('spread', { zones: 'any' })];
    const { notes } = await provider.resolve(aTemplate(pools, defaultNetwork));
    assert.match(notes.join('\n'), /may move out of a full zone.* set `zone` on free\.$/m);
  });

  test('listed zones are checked, and come in their own order', async () => {
    const cluster = await planned(lab({ zones: [c, a] }));
    assert.deepEqual([zoning.homeOf(cluster, 'work'), await zonesOf(cluster)], [c, [c, a]]);
    for (const [changes, message] of [
      [{ zones: [a, 'eu-west-1x'] }, /work\.zones: This region has no zone eu-west-1x/],
      [{ zones: ['a', 'b'] }, /work\.zones: a is not a zone's name/],
      [{ zones: [a, c], sizes: ['p4d.24xlarge'] }, /work\.zones: eu-west-1a does not offer p4d/],
    ] as [Partial<Pool>, RegExp][])
      await assert.rejects(planned(lab(changes)), { message });
  });

  test('a network that was joined gives the zones of its subnets, also to an older record', async () => {
    const cluster: any = await prepared(lab({ zones: 'any' }, { kind: 'existing', ids: ['default'], sshFrom: [] }));
    assert.equal(zoning.homeOf(cluster, 'work'), a);
    delete cluster.resolution.details.pools[0].zone;
    assert.deepEqual(await zonesOf(cluster), [a, b, c]);
    const spread = await opened(cluster, b);
    idsOf(await launch(spread, [1], { zone: b }));
    assert.deepEqual([zoning.homeOf(spread, 'work'), await listed(cluster)], [a, [`${b} on-demand`]]);
    await destroy(cluster);
  });
});

describe('markets', () => {
  test('each node of a mixed pool is powered and resized by its own market', async () => {
    const cluster = await prepared(lab({ spot: true, spotFallback: true }));
    aws.faults.offer({ market: 'spot' }, 1);
    assert.deepEqual(verdicts(await launch(cluster, [1, 2])), ['accepted', 'rejected capacity']);
    const calls = aws.count('RunInstances');
    assert.deepEqual(verdicts(await launch(cluster, [2])), ['rejected capacity']);
    assert.equal(aws.count('RunInstances'), calls + 1, 'the SDK does not repeat a shortage');
    idsOf(await launch(cluster, [2], { market: 'on-demand' }));
    assert.deepEqual(await listed(cluster), [`${a} spot`, `${a} on-demand`]);
    const ids = (await provider.machines(cluster)).toSorted((x, y) => x.number - y.number).map(({ id }) => id);
    assert.deepEqual(verdicts(await provider.power(cluster, ids, 'off')), ['rejected invalid', 'accepted']);
    await assert.rejects(editing.typeFor(cluster, 'work', 'm5.large', [ids[0]]), /is a spot node/);
    assert.equal(await editing.typeFor(cluster, 'work', 'm5.large', [ids[1]]), 'm5.large');
  });

  test('a full subnet is a shortage of its zone only for a pool that spreads', async () => {
    const cluster = await prepared(lab({ zones: 'any' }));
    aws.faults.refuse('RunInstances', { code: 'InsufficientFreeAddressesInSubnet' });
    assert.deepEqual(verdicts(await launch(cluster, [1])), ['rejected capacity']);
    assert.deepEqual(verdicts(await launch({ ...cluster, template: lab() }, [1])), ['rejected quota']);
  });

  test('the quotas of both markets count', async () => {
    const cluster = await prepared(lab({ spot: true, spotFallback: true }));
    aws.account.quotas = { standard: 4, standardSpot: 2 };
    assert.deepEqual((await ahead(cluster, 3)).faults, []);
    assert.match((await ahead(cluster, 4)).faults.join(), /vCPUs of standard/);
  });

  test('a reservation fixes the zone, is checked for room, and is a shortage once full or ended', async () => {
    const held = { type: 'c5.large', zone: b, total: 2, state: 'active' };
    aws.faults.reservations.set(one, held);
    const cluster = await prepared(lab({ reservation: one }));
    assert.deepEqual(await zonesOf(cluster), [b]);
    assert.match((await ahead(cluster, 3)).faults.join(), /needs 3 instances of cr-\w+, and the quota has 2 left/);
    assert.deepEqual(await ahead(cluster, 2), { faults: [], notes: [] });
    const ids = idsOf(await launch(cluster, [1, 2]));
    assert.deepEqual(verdicts(await launch(cluster, [3])), ['rejected capacity']);
    assert.deepEqual(verdicts(await provider.power(cluster, [ids[0]], 'off')), ['accepted']);
    assert.deepEqual(await listed(cluster), [`${b} reserved`, `${b} reserved`]);
    await assert.rejects(editing.typeFor(cluster, 'work', 'm5.large', ids), /holds no m5.large/);

    held.state = 'expired';
    assert.deepEqual(verdicts(await launch(cluster, [3])), ['rejected capacity']);
    assert.equal((await listed(cluster))[1], `${b} on-demand`);
    assert.match((await ahead(cluster, 1)).faults.join(), /is expired/);
    assert.match((await editing.revise(cluster, cluster.template)).notes.join(), /is expired/);

    aws.faults.reservations.set(two, { type: 'c5.large', zone: c, total: 1 });
    const busy = { ...cluster, wanted: [{ pool: 'work', number: 1 }] };
    await assert.rejects(
      editing.revise(busy, lab({ reservation: two })),
      /reservation: work is in eu-west-1b.*Scale it to 0/,
    );
    const renewed = await updated(cluster, lab({ reservation: two }));
    idsOf(await launch(renewed, [3]));
    assert.equal((await listed(cluster))[2], `${c} reserved`);
  });

  test('a reservation that cannot be used is refused with its cause', async () => {
    for (const [held, pool, message] of [
      [{}, { reservation: two }, /has no reservation/],
      [{}, { reservation: 'mine' }, /mine is not a reservation/],
      [{ type: 'm5.large' }, {}, /is for m5.large, not c5.large/],
      [{}, { zone: a }, /lies in eu-west-1b, not eu-west-1a/],
      [{}, { zones: [a, c] }, /Add that to the pool's zones/],
      [{ platform: 'Windows' }, {}, /is for Windows/],
      [{ state: 'cancelled' }, {}, /is cancelled/],
      [{ isBlock: true }, { settings: { placement_group: 'near' } }, /takes no placement group/],
    ] as [object, Partial<Pool>, RegExp][]) {
      aws.faults.reservations.set(one, { type: 'c5.large', zone: b, total: 1, ...held });
      await assert.rejects(planned(lab({ reservation: one, ...pool })), { kind: 'invalid', message });
    }
    withLastPolicy();
    await assert.rejects(planned(lab({ reservation: one })), /iam-policy-capacity\.json/);
  });

  test('a full group gives no on-demand instance in its name, and is tried only in its zones', async () => {
    const group = 'arn:aws:resource-groups:eu-west-1:123456789012:group/ours';
    aws.faults.reservations.set(one, { type: 'c5.large', zone: b, total: 1, group, placementGroup: 'near' });
    aws.faults.reservations.set(two, { type: 'c5.large', zone: c, total: 9 });
    const cluster = await prepared(lab({ reservation: group, spot: true, zones: 'any' }));
    assert.deepEqual(
      (await zoning.offers(cluster, 'work')).map(({ name, markets }) => `${name} ${markets!.join()}`),
      [`${b} reserved,spot`, `${a} spot`, `${c} spot`],
    );
    assert.deepEqual(verdicts(await launch(cluster, [1, 2])), ['accepted', 'rejected capacity']);
    idsOf(await launch(cluster, [2], { market: 'spot' }));
    assert.deepEqual(await listed(cluster), [`${b} reserved`, `${b} spot`]);
  });
});

describe('fabric', () => {
  const fast = { fabric: true as const, sizes: ['c5n.9xlarge'] };
  const groups = async () => (await aws.ec2.describePlacementGroups()).PlacementGroups!;

  test('a Capacity Block has an EFA on each card, no placement group, and is not spot', async () => {
    aws.faults.reservations.set(one, { type: 'p4d.24xlarge', zone: c, total: 1, isBlock: true });
    const template = lab({ ...fast, sizes: ['p4d.24xlarge'], reservation: one });
    assert.match((await provider.resolve(template)).notes.join(), /Capacity Block.*deletes its nodes/);
    const cluster = await prepared(template);
    idsOf(await launch(cluster, [1]));
    const slots = [1, 2, 3, 4, 5].map((index) =>
      ['NetworkCardIndex', 'InterfaceType'].map((key) => lastLaunch()[`NetworkInterface.${index}.${key}`]).join(' '),
    );
    assert.deepEqual(slots, ['0 interface', '0 efa-only', '1 efa-only', '2 efa-only', '3 efa-only']);
    assert.deepEqual([await listed(cluster), await groups()], [[`${c} reserved`], []]);
    await destroy(cluster);
  });

  test('a pool that gains a fabric, moves and is dropped leaves nothing, and nodes keep their way out', async () => {
    let cluster = await updated(await prepared(lab()), lab(fast));
    const first = idsOf(await launch(cluster, [1]));
    const [{ SecurityGroups: held, Placement }] = await aws.instances();
    const { SecurityGroups } = await aws.ec2.describeSecurityGroups({ GroupIds: held!.map(({ GroupId }) => GroupId!) });
    const isOwn = (id?: string) => (rule: any) => rule.IpProtocol === '-1' && rule.UserIdGroupPairs[0]?.GroupId === id;
    assert.ok(
      SecurityGroups!.some((it) =>
        [it.IpPermissions, it.IpPermissionsEgress].every((all) => all!.some(isOwn(it.GroupId))),
      ),
    );
    assert.ok(SecurityGroups!.some((it) => it.IpPermissionsEgress!.some(({ IpRanges }) => IpRanges!.length > 0)));
    assert.deepEqual(
      [Placement!.GroupName],
      (await groups()).map(({ GroupName }) => GroupName),
    );
    await assert.rejects(editing.typeFor(cluster, 'work', 'c5.large', first), /c5.large has no EFA/);
    await assert.rejects(editing.typeFor(cluster, 'work', 'c6in.32xlarge', first), /other EFAs.*rebuild/);

    cluster = await opened(cluster, b, true);
    aws.faults.lose('CreatePlacementGroup', { times: 1 });
    idsOf(await launch(cluster, [2]));
    assert.equal((await groups()).length, 2);
    cluster = await updated(cluster, aTemplate([aPool('other')], defaultNetwork));
    assert.equal((await groups()).length, 2);
    await provider.remove(cluster, first);
    await editing.update(cluster, aWatch());
    assert.equal((await groups()).length, 1);
    await destroy(cluster);
  });

  test("a pool's own placement group takes the place of Muster's, and keeps the pool from moving", async () => {
    await aws.ec2.createPlacementGroup({ GroupName: 'near', Strategy: 'cluster' });
    const cluster = await prepared(lab({ ...fast, publicIp: true, settings: { placement_group: 'near' } }));
    const ids = idsOf(await launch(cluster, [1]));
    assert.deepEqual([lastLaunch()['Placement.GroupName'], await zonesOf(cluster)], ['near', [a]]);
    await provider.remove(cluster, ids);
    await provider.tearDown(cluster, aWatch());
    assert.deepEqual(await aws.leftovers(), ['near']);
  });

  test('what cannot have a fabric is refused by name', async () => {
    for (const [changes, message] of [
      [{ sizes: ['c5n.9xlarge', 'c5.large'] }, /work\.fabric: c5\.large has no EFA/],
      [{ sizes: ['p4d.24xlarge'], publicIp: true }, /p4d\.24xlarge needs 5 interfaces.*Remove `public_ip`/],
      [{ image: 'debian-12' }, /no EFA driver/],
    ] as [Partial<Pool>, RegExp][])
      await assert.rejects(planned(lab({ ...fast, ...changes })), { kind: 'invalid', message });
    withLastPolicy();
    await assert.rejects(planned(lab(fast)), /work\.fabric: .*iam-policy-capacity\.json/);
  });
});
