import { VirtualClock } from '../../../../packages/core/src/base/virtual-clock.ts';
import { nodeName } from '../../../../packages/core/src/model/names.ts';
import { tagKeys } from '../../../../packages/core/src/providers/azure/tags.ts';
import type { When } from '../../../fakes/aws/proxy/faults.ts';
import { types as resourceTypes } from '../../../fakes/azure/arm/kind.ts';
import { addForeignNetwork, aMachine, anInterface } from '../../../fakes/azure/arm/samples.ts';
import { groupType, isUnder } from '../../../fakes/azure/arm/world.ts';
import { filesystemsIn } from '../../../fakes/azure/filesystems.ts';
import { startAzure, type TestAzure } from '../../../fakes/azure/server.ts';
import type { Lifetime } from '../../../support/sandbox.ts';
import { azureTemplates } from '../../stacks/azure-rig.ts';
import type { FaultRig, Interruption } from './rig.ts';

const actions = {
  machines: ['VirtualMachines_ListAll'],
  prepare: ['Deployments_CreateOrUpdate'],
  launch: ['VirtualMachines_CreateOrUpdate'],
  power: ['VirtualMachines_Start', 'VirtualMachines_Deallocate'],
  remove: ['VirtualMachines_Delete'],
  tearDown: ['ResourceGroups_Delete'],
  stackStatus: ['Deployments_Get'],
};

const filesystemActions = {
  create: ['StorageAccounts_Create', 'FileShares_Create'],
  connect: ['ApplicationSecurityGroups_CreateOrUpdate', 'PrivateEndpoints_CreateOrUpdate'],
  disconnect: ['PrivateEndpoints_Delete'],
  remove: ['StorageAccounts_Delete'],
};

const refusals = {
  throttled: { code: 'SubscriptionRequestsThrottled', status: 429 },
  broken: { code: 'InternalServerError', status: 500 },
  expired: { code: 'ExpiredAuthenticationToken', message: 'The access token has expired.', status: 401 },
};

// So many attempts must fail before Muster hears of it. A call for a scene's two nodes is a request for each.
const attempts = { machines: 3, prepare: 3, launch: 6, power: 6, remove: 6, tearDown: 3, stackStatus: 3 };

const states: Record<string, string> = { deallocated: 'stopped', stopped: 'stopped but billed' };

export async function azureRig(lifetime: Lifetime): Promise<FaultRig & { azure: TestAzure }> {
  const azure = await startAzure();
  lifetime.after(() => azure.stop());
  Object.assign(process.env, azure.env);
  const { faults } = azure;
  const types: FaultRig['types'] = ['Standard_D2s_v5', 'Standard_F2s_v2'];
  const theirs = addForeignNetwork(azure);
  const send = async (method: string, path: string, body?: unknown) => azure.send(method, path, body);
  const groupOf = (value: string, key: string = tagKeys.cluster) =>
    azure.resources(groupType).find(({ tags }) => tags?.[key] === value)!.id;

  function strike(interruption: Interruption, struck: string[], { skip, times = Infinity }: When, tries: number) {
    const when = { skip, times: interruption === 'expired' ? times : times * tries };
    for (const action of struck) {
      if (interruption === 'lost') faults.lose(action, when);
      else faults.refuse(action, { ...refusals[interruption], ...when });
    }
  }

  return {
    azure,
    cloud: { name: 'test', provider: 'azure', settings: azure.settings },
    clock: new VirtualClock(Date.now()),
    types,
    env: azure.env,
    machines: async () =>
      azure.machines().map(({ id, tags = {}, power, properties }) => ({
        id: id.toLowerCase(),
        node: tags[tagKeys.pool] ? nodeName(tags[tagKeys.pool], Number(tags[tagKeys.number])) : 'foreign',
        state: states[power] ?? power,
        type: properties.hardwareProfile.vmSize,
      })),
    leftovers: azure.leftovers,

    addForeignMachine: () =>
      send('PUT', `${theirs.group}/providers/${resourceTypes.machine}/compute001`, aMachine(theirs.subnet)),
    deleteMachine: (id) => send('DELETE', id),
    stopMachine: (id) => send('POST', `${id}/deallocate`),
    deleteNetwork: (clusterId) => send('DELETE', groupOf(clusterId)),
    async blockNetwork(clusterId) {
      const subnet = azure.resources(resourceTypes.subnet).find(({ id }) => isUnder(id, groupOf(clusterId)))!;
      const id = `${theirs.group}/providers/${resourceTypes.interface}/intruder`;
      await send('PUT', id, anInterface(subnet.id));
      return { id, remove: () => send('DELETE', id) };
    },

    volumes: async () =>
      azure
        .resources(resourceTypes.disk)
        .filter(({ properties }) => !properties.osType)
        .map(({ id, properties, managedBy }) => ({
          id,
          sizeGb: properties.diskSizeGB,
          machineId: managedBy?.toLowerCase() ?? null,
        })),
    filesystems: filesystemsIn(azure).filesystems,
    sshFrom: async (clusterId) =>
      azure
        .resources(resourceTypes.securityGroup)
        .filter(({ id }) => isUnder(id, groupOf(clusterId)))
        .flatMap(({ properties }) => properties.securityRules)
        .flatMap(({ properties }) => properties.sourceAddressPrefixes),

    stacks: { ...azureTemplates(faults), delete: (name) => send('DELETE', groupOf(name, tagKeys.stackName)) },

    capCapacity(machines) {
      faults.shortageShows = 'in the operation';
      faults.capCapacity(machines, types[0]);
    },
    scarcity: {
      zones: ['1', '2', '3'],
      offer(zone, market, machines) {
        faults.shortageShows = 'in the operation';
        faults.stock.set({ zone, market }, machines);
      },
    },
    stallLaunches: () => faults.hang('VirtualMachines_CreateOrUpdate'),
    strike: (interruption, call, when) => strike(interruption, actions[call], when, attempts[call]),
    strikeFilesystems: (interruption, call, when) => strike(interruption, filesystemActions[call], when, 3),
    failSecondPage() {
      faults.pageSize = 1;
      faults.refuse('VirtualMachines_ListAll', { ...refusals.broken, skip: 1, times: attempts.machines });
    },
    heal: () => faults.clear(),
  };
}
