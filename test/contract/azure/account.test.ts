import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { aPool, aTemplate, aWatch, idsOf } from '../providers/fixtures.ts';
import { addForeignNetwork } from '../../fakes/azure/arm/samples.ts';
import { beyondRole } from '../../fakes/azure/role.ts';
import { stageAzure } from '../../fakes/azure/stage.ts';

const { azure, clock, open, prepared, launched, removed } = await stageAzure();

test("fixes an image's version, fits it to the size, and reads a gallery's", async () => {
  const { location } = azure;
  const gallery = `${addForeignNetwork(azure).group}/providers/Microsoft.Compute/galleries/ours`;
  azure.send('PUT', gallery, { location });
  const identifier = { publisher: 'a', offer: 'b', sku: 'c' };
  azure.send('PUT', `${gallery}/images/desk`, {
    location,
    properties: { osType: 'Windows', osState: 'Generalized', identifier },
  });
  const { resolution, notes } = await open().resolve(
    aTemplate([
      aPool('arm', { sizes: ['standard_d2ps_v5'] }),
      aPool('rocky', { image: 'rocky-9' }),
      aPool('desk', { image: `${gallery}/images/desk` }),
    ]),
  );
  assert.deepEqual(resolution.pools[0], {
    name: 'arm',
    types: ['Standard_D2ps_v5'],
    image: 'Canonical/ubuntu-24_04-lts/server-arm64/1.10.0',
  });
  for (const pattern of [/NAT gateway/, /terms accept --publisher resf/, /random password/])
    assert.match(notes.join(), pattern);
});

test('lists all that a location cannot give', async () => {
  const pools = [
    aPool('a', { sizes: ['Standard_D2s_v55'] }),
    aPool('b', { sizes: ['Standard_B1s'], spot: true, settings: { accelerated_networking: true } }),
    aPool('c', { sizes: ['Standard_D2_v5'], disk: { sizeGb: null, type: 'Premium_LRS' }, zone: '4' }),
    aPool('d', { sizes: ['Standard_D2ps_v5'], image: 'Debian/debian-12/12-gen2/latest' }),
  ];
  await assert.rejects(open().resolve(aTemplate(pools)), ({ message }: Error) => {
    assert.deepEqual(message.match(/(?<=pools\.)\S+(?=:)/g), [
      'a.size',
      'b.spot',
      'b.accelerated_networking',
      'c.disk.type',
      'c.size',
      'd.image',
    ]);
    return /Did you mean Standard_D2s_v5\?/.test(message);
  });
});

test('explains credentials that are wrong or missing, and a subscription that they do not see', async (t) => {
  t.after(() => Object.assign(process.env, azure.env));
  await assert.rejects(open({ subscription: '00000000-0000-0000-0000-000000000009' }).networks(), { kind: 'auth' });
  process.env.AZURE_CLIENT_SECRET = 'hunter2';
  await assert.rejects(
    open().identify(),
    ({ kind, message }: any) => kind === 'auth' && /AADSTS/.test(message) && !/hunter2/.test(message),
  );
  delete process.env.AZURE_CLIENT_SECRET;
  await assert.rejects(open().machines(), { kind: 'auth', message: /az login/ });
});

test('signs in as the service principal of the config, and takes what that leaves out from the environment', async (t) => {
  t.after(() => Object.assign(process.env, azure.env, { AZURE_SUBSCRIPTION_ID: '' }));
  const { AZURE_TENANT_ID: tenant, AZURE_CLIENT_ID: client, AZURE_CLIENT_SECRET: secret } = azure.env;
  const other = azure.otherSubscription;
  Object.assign(process.env, { AZURE_SUBSCRIPTION_ID: ` ${other.toUpperCase()}\r\n`, AZURE_CLIENT_SECRET: 'stale' });
  assert.equal(await open({ subscription: undefined }, { secret: { secret } }).identify(), other);
  Object.assign(process.env, { AZURE_TENANT_ID: other, AZURE_CLIENT_ID: other, AZURE_CLIENT_SECRET: secret });
  assert.equal(await open({ tenant, client }).identify(), azure.subscription);
  await assert.rejects(
    open({ tenant, client }, { secret: { secret: 'hunter2' } }).identify(),
    (error: any) => error.kind === 'auth' && /AADSTS7000215/.test(error.message) && !/hunter2/.test(inspect(error)),
  );

  Object.assign(process.env, { AZURE_SUBSCRIPTION_ID: '', AZURE_CLIENT_ID: '8Q~hunter2', AZURE_CLIENT_SECRET: '' });
  assert.throws(() => open({ subscription: undefined }), /no subscription.*AZURE_SUBSCRIPTION_ID/);
  assert.throws(() => open({ tenant, client }), /Set AZURE_CLIENT_SECRET/);
  assert.throws(() => open({}, { secret: { secret } }), { message: /^AZURE_CLIENT_ID is not an id(?!.*hunter2)/ });
});

test('waits out a 429, gives up on a call that hangs, and names the role when it is forbidden', async () => {
  azure.faults.refuse('*', { code: 'SubscriptionRequestsThrottled', status: 429, times: 2 });
  const before = clock.now();
  assert.deepEqual(await open().machines(), []);
  assert.ok(clock.now() - before >= 2000);
  azure.faults.refuse('*', { code: 'AuthorizationFailed', status: 403, times: 1 });
  await assert.rejects(open().machines(), {
    kind: 'auth',
    message: /AuthorizationFailed, request \w+.*azure-role.json/,
  });
  azure.faults.hang('*');
  await assert.rejects(open({}, {}, 50).machines(), { kind: 'unavailable' });
});

test('the role allows every change that a whole life makes', async () => {
  const cluster = await prepared([
    aPool('compute', { settings: { availability_set: 'a', proximity_placement_group: 'b' } }),
  ]);
  const ids = await launched(cluster, 'compute');
  const made = azure.resources().map(({ type }) => `${type}/write`);
  for (const action of ['reboot', 'off', 'on'] as const) idsOf(await open().power(cluster, ids, action));
  await removed(cluster);
  await open().tearDown(cluster, aWatch());
  assert.deepEqual(beyondRole(azure.calls, made), []);
});
