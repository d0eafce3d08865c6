import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Pool, Template } from '../../../packages/core/src/model/template.ts';
import { ArmError, explain } from '../../../packages/core/src/providers/azure/errors.ts';
import { review } from '../../../packages/core/src/providers/azure/review.ts';
import { cloudKeys, poolKeys } from '../../../packages/core/src/providers/azure/settings.ts';
import { stateOf, vmStatusOf } from '../../../packages/core/src/providers/azure/states.ts';
import { aPool, aTemplate, ownNetwork } from '../providers/fixtures.ts';

const objections = (template: Template) => review(template).map(({ path, message }) => `${path.join('.')}: ${message}`);
const withPool = (changes: Partial<Pool>) => aTemplate([aPool('p', changes)]);
const joining = (ids: string[]) => aTemplate(undefined, { kind: 'existing', ids, sshFrom: [] });
const inGroup = '/subscriptions/1/resourceGroups/g/providers';
const subnet = `${inGroup}/Microsoft.Network/virtualNetworks/n/subnets/s`;

test('passes each way to name an image, a size, a disk and a subnet', () => {
  const gallery = `${inGroup}/Microsoft.Compute/galleries/g/images/i`;
  for (const image of ['windows-2022', 'a/b/16.04.0-LTS/Latest', 'a:b:c:1.2.3', gallery, `${gallery}/versions/1.0.0`])
    assert.deepEqual(
      objections(withPool({ image, sizes: ['standard_d2s_v5'], disk: { sizeGb: 64, type: 'premium_lrs' } })),
      [],
    );
  assert.deepEqual(objections(joining([subnet.toUpperCase()])), []);
});

test('objects to what Azure would refuse, by its key', () => {
  const set = { availability_set: 'rack' };
  const cases: [Template, RegExp][] = [
    [withPool({ sizes: ['D2s_v5'] }), /^pools.p.size: .*Did you mean Standard_D2s_v5/],
    [withPool({ sizes: ['t3.small'] }), /^pools.p.size: t3.small is not a size/],
    [withPool({ image: 'ubuntu-24.4' }), /^pools.p.image: .*ubuntu-24.04/],
    [withPool({ image: 'Debian/debian-12' }), /^pools.p.image: .*Write it like/],
    [withPool({ zone: 'eu-west-1a' }), /^pools.p.zone: /],
    [withPool({ userData: 'é'.repeat(32_768) }), /^pools.p.user_data: This is 65536 bytes/],
    [withPool({ disk: { sizeGb: null, type: 'UltraSSD_LRS' } }), /^pools.p.disk.type: /],
    [withPool({ disk: { sizeGb: 4096, type: null } }), /^pools.p.disk: .*4095/],
    [withPool({ tags: { 'a/b': '' } }), /cannot hold/],
    [withPool({ tags: { 'Muster:Cluster': '' } }), /reserved/],
    [withPool({ tags: { team: 'a', Team: 'b' } }), /^pools.p.tags.Team: .*team again/],
    [withPool({ tags: { a: 'x'.repeat(257) } }), /at most 256/],
    [withPool({ tags: Object.fromEntries(Array.from({ length: 46 }, (_, i) => [`t${i}`, ''])) }), /room for 45/],
    [withPool({ settings: set, zone: '1' }), /zone or in an availability set/],
    [withPool({ settings: set, spot: true }), /spot VM cannot/],
    [withPool({ settings: set, count: 201 }), /holds 200/],
    [{ ...aTemplate(), login: { user: 'Admin', key: '' } }, /^login.user: Azure refuses Admin/],
    [{ ...aTemplate(), login: { user: '../x', key: '' } }, /^login.user: /],
    [aTemplate(undefined, ownNetwork({ subnet: '10.0.0.0/30' })), /^network.subnet: /],
    [joining(['subnet-0123abcd']), /^network.existing: .*not a subnet's id/],
    [joining([subnet, subnet]), /joins only one/],
  ];
  for (const [template, pattern] of cases) {
    assert.equal(objections(template).length, 1, `${pattern}: ${objections(template).join()}`);
    assert.match(objections(template)[0], pattern);
  }
});

test('takes no endpoint that would expose a token, and repeats none', () => {
  for (const url of ['http://example.test', 'https://ada:hunter2@example.test']) {
    const { error } = cloudKeys.endpoint.safeParse(url);
    assert.ok(error && !error.message.includes('hunter2'));
  }
  assert.equal(cloudKeys.endpoint.parse('https://example.test/'), 'https://example.test');
  assert.equal(cloudKeys.subscription.safeParse('research').success, false);
  assert.equal(poolKeys.identity.safeParse(subnet).success, false);
});

test("reads a location's display name, and does not repeat what is given as a client", () => {
  assert.equal(cloudKeys.location.parse('East US 2'), 'eastus2');
  assert.doesNotMatch(cloudKeys.client.safeParse('8Q~hunter2').error!.message, /hunter2/);
});

test('calls a VM failed only if it has power and has never worked', () => {
  const state = (provisioning: string, power?: string) => {
    const codes = [`ProvisioningState/${provisioning}`, ...(power ? [`PowerState/${power}`] : [])];
    return stateOf(vmStatusOf({ location: '' }, { statuses: codes.map((code) => ({ code })) })).state;
  };
  assert.equal(state('failed/AllocationFailed'), 'unknown');
  assert.equal(state('failed/OSProvisioningTimedOut', 'running'), 'failed');
  assert.equal(state('failed/AllocationFailed', 'deallocated'), 'stopped');
  assert.equal(state('failed/VMStartTimedOut', 'starting'), 'stopped');
  assert.equal(state('failed/VMExtensionProvisioningError', 'running'), 'running');
  assert.equal(state('creating', 'running'), 'pending');
  assert.equal(stateOf(vmStatusOf({ location: '', provisioningState: 'Failed' }, undefined)).state, 'unknown');
});

test('reports the innermost error in a sentence, even one that is quoted as JSON', () => {
  const quota = { code: 'OperationNotAllowed', message: 'This would exceed the\napproved Cores quota.\u001b' };
  const body = {
    error: {
      code: 'DeploymentFailed',
      message: 'See details.',
      details: [
        {
          code: 'Conflict',
          message: JSON.stringify({
            status: 'Failed',
            error: { code: 'ResourceDeploymentFailure', message: 'It failed.', details: [quota] },
          }),
        },
      ],
    },
  };
  const { kind, message } = explain(new ArmError(body, { status: 409, requestId: 'r1' }), 'go on', {
    subscription: '',
    location: 'uksouth',
    endpoint: '',
  });
  assert.equal(kind, 'quota');
  assert.match(
    message,
    /^Could not go on in uksouth. Azure says: This would exceed the approved Cores quota.\? \(OperationNotAllowed, request r1\)\. [^{]+$/,
  );
});
