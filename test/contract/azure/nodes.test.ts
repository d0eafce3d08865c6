import assert from 'node:assert/strict';
import { test } from 'node:test';
import { vmName } from '../../../packages/core/src/providers/azure/names.ts';
import { aBatch, aPool, aWatch, idsOf, verdicts } from '../providers/fixtures.ts';
import { addForeignNetwork, aMachine } from '../../fakes/azure/arm/samples.ts';
import { stageAzure } from '../../fakes/azure/stage.ts';

const { azure, open, prepared, launched, removed, groupOf } = await stageAzure();

test("gives a VM all of its pool's keys, and takes its parts away with it", async () => {
  const { group } = addForeignNetwork(azure);
  const identity = `${group}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/reader`;
  azure.send('PUT', identity, { location: azure.location });
  const theirs = await azure.leftovers();
  const cluster = await prepared([
    aPool('edge_a', {
      sizes: ['large'],
      image: 'rocky-9',
      publicIp: true,
      spot: true,
      zone: '2',
      userData: 'grüß',
      tags: { team: 'a' },
      disk: { sizeGb: 100, type: 'premium_lrs' },
      settings: { identity: ['system', identity], accelerated_networking: true },
    }),
    aPool('mpi', { settings: { availability_set: 'Rack', proximity_placement_group: 'near' } }),
  ]);
  const network = await azure.leftovers();
  await launched(cluster, 'edge_a');
  await launched(cluster, 'mpi');
  const [edge, mpi]: any[] = azure.machines();
  assert.deepEqual([edge.zones, edge.tags.team, edge.plan.publisher], [['2'], 'a', 'resf']);
  assert.deepEqual(Object.keys(edge.identity.userAssignedIdentities), [identity]);
  const { priority, evictionPolicy, osProfile, storageProfile } = edge.properties;
  assert.deepEqual([priority, evictionPolicy, osProfile.computerName], ['Spot', 'Delete', 'edge-a001']);
  const { osDisk, imageReference } = storageProfile;
  assert.deepEqual(
    [osDisk.diskSizeGB, osDisk.managedDisk.storageAccountType, imageReference.version],
    [100, 'Premium_LRS', '1.10.0'],
  );
  assert.equal(Buffer.from(edge.secrets.customData, 'base64').toString(), 'grüß');
  const interfaces = azure.resources('Microsoft.Network/networkInterfaces');
  assert.deepEqual(
    interfaces.map(({ properties }) => properties.enableAcceleratedNetworking),
    [true, false],
  );
  assert.match(mpi.properties.availabilitySet.id, /availabilitySets\/rack$/i);
  assert.match(mpi.properties.proximityPlacementGroup.id, /proximityPlacementGroups\/near$/i);

  await removed(cluster);
  assert.deepEqual(await azure.leftovers(), network);
  await open().tearDown(cluster, aWatch());
  assert.deepEqual(await azure.leftovers(), theirs);
});

test('gives Windows a short name, and a password that is chosen or random and never kept', async (t) => {
  t.after(() => delete process.env.MUSTER_WINDOWS_PASSWORD);
  const pools = [aPool('visualisation_nodes', { image: 'windows-2022' })];
  process.env.MUSTER_WINDOWS_PASSWORD = 'hunter2';
  await assert.rejects(
    prepared(pools),
    ({ message }: Error) => /MUSTER_WINDOWS_PASSWORD/.test(message) && !/hunter2/.test(message),
  );
  process.env.MUSTER_WINDOWS_PASSWORD = 'Correct-horse-7';
  const cluster = await prepared(pools);
  await launched(cluster, pools[0].name);
  delete process.env.MUSTER_WINDOWS_PASSWORD;
  await launched(cluster, pools[0].name, [2, 3]);

  const machines = azure.machines();
  assert.equal(machines[0].secrets.adminPassword, 'Correct-horse-7');
  assert.equal(new Set(machines.map(({ secrets }) => secrets.adminPassword)).size, 3);
  assert.match(machines[0].properties.osProfile.computerName, /^visuali\w{4}-001$/);
  assert.doesNotMatch(
    JSON.stringify([cluster, await open().readRecoveryMetadata(cluster.id), azure.resources()]),
    /horse/,
  );
  const [{ properties }] = azure.resources('Microsoft.Network/networkSecurityGroups');
  assert.deepEqual(properties.securityRules[0].properties.destinationPortRanges, ['22', '3389']);
});

test("never overwrites, powers or deletes someone else's VM of the same name", async () => {
  const cluster = await prepared();
  const batch = aBatch(cluster, 'compute', [1, 2]);
  const id = `${groupOf(cluster)}/providers/Microsoft.Compute/virtualMachines/${vmName('compute', 1, batch.token).toUpperCase()}`;
  azure.send('PUT', id, aMachine(addForeignNetwork(azure).subnet));
  const [theirs] = azure.machines();
  assert.deepEqual(verdicts(await open().launch(cluster, batch)), ['rejected conflict', 'accepted']);
  assert.deepEqual(verdicts(await open().power(cluster, [id], 'off')), ['rejected invalid']);
  assert.deepEqual(verdicts(await open().remove(cluster, [id, groupOf(cluster)])), [
    'rejected invalid',
    'rejected invalid',
  ]);
  assert.deepEqual(azure.machines()[0], theirs);
});

test('turns a late lack of room into a refusal that leaves nothing, and shows any other failure', async () => {
  const cluster = await prepared();
  const network = await azure.leftovers();
  azure.faults.shortageShows = 'in the operation';
  azure.faults.capCapacity(0);
  const [outcome]: any[] = await open().launch(cluster, aBatch(cluster, 'login', [1]));
  assert.deepEqual(verdicts([outcome]), ['rejected capacity']);
  assert.match(outcome.fault.message, /AllocationFailed/);
  assert.deepEqual(await azure.leftovers(), network);

  azure.faults.clear();
  azure.faults.coreQuota = 1;
  assert.deepEqual(verdicts(await open().launch(cluster, aBatch(cluster, 'login', [1]))), ['rejected quota']);

  azure.faults.clear();
  azure.faults.failProvisioning();
  await launched(cluster, 'login');
  const [{ state, reason }] = await open().machines(cluster);
  assert.deepEqual([state, reason], ['failed', 'The guest did not report in time (OSProvisioningTimedOut)']);
});

test('shows a VM that was shut down as still billed, and deallocates it, with no call for each state', async () => {
  const cluster = await prepared();
  const [id] = await launched(cluster, 'compute', [1, 2, 3]);
  azure.send('POST', `${id}/powerOff`);
  azure.faults.pageSize = 2;
  const provider = open();
  const look = async () => (await provider.machines(cluster)).find((machine) => machine.id === id)!;
  const { state, stillBilled, reason } = await look();
  assert.deepEqual([state, stillBilled], ['stopped', true]);
  assert.match(reason!, /still bills/);
  idsOf(await provider.power(cluster, [id], 'off'));
  while (azure.machines().every(({ power }) => power !== 'deallocated')) await look();
  assert.deepEqual([(await look()).state, (await look()).stillBilled], ['stopped', undefined]);
  assert.deepEqual(
    azure.calls.filter(
      ({ method, path }) => method === 'GET' && /Microsoft.Compute.*\/(virtualMachines|operations)\/./i.test(path),
    ),
    [],
  );
});

test('sends a restart only once if its reply is lost, and a launch again without doubling it', async () => {
  const cluster = await prepared();
  azure.faults.lose('VirtualMachines_CreateOrUpdate', { times: 1 });
  const ids = await launched(cluster, 'compute');
  assert.equal(azure.machines().length, 1);
  azure.faults.lose('VirtualMachines_Restart');
  assert.deepEqual(verdicts(await open().power(cluster, ids, 'reboot')), ['unknown unavailable']);
  assert.equal(azure.count('VirtualMachines_Restart'), 1);
});
