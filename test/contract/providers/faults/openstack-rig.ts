import assert from 'node:assert/strict';
import type { Clock } from '../../../../packages/core/src/base/clock.ts';
import { nodeName } from '../../../../packages/core/src/model/names.ts';
import { markOf, tagKeys } from '../../../../packages/core/src/providers/openstack/tags.ts';
import { env, startFront } from '../../../fakes/openstack/front.ts';
import type { Project } from '../../../fakes/openstack/project.ts';
import { eventually, type Lifetime } from '../../../support/sandbox.ts';
import type { FaultRig } from './rig.ts';

const actions = {
  machines: 'GET compute/servers/detail',
  prepare: 'POST network/networks',
  launch: 'POST compute/servers',
  power: 'POST compute/servers/action',
  remove: 'DELETE compute/servers',
  tearDown: 'DELETE network/networks',
};

const refusals = {
  throttled: { code: 'TooManyRequests', status: 429 },
  broken: { code: 'InternalServerError', status: 500 },
  expired: { code: 'Unauthorized', message: 'The token has expired.', status: 401 },
};

const states: Record<string, string> = { ACTIVE: 'running', SHUTOFF: 'stopped' };

/** On the real services or on the stand-in, signed in by an application credential. */
export async function openstackRig(lifetime: Lifetime, project: Project, clock: Clock): Promise<FaultRig> {
  const { faults, cloudFor } = await startFront(lifetime, project.backend);
  const { send, list, owned } = project;
  const { application_credential: credential } = await send(
    `POST identity/users/${project.userId}/application_credentials`,
    {
      application_credential: { name: 'muster' },
    },
  );
  // Nova lists a server for a moment after it has deleted it.
  const servers = async () => (await list('compute/servers/detail')).filter(({ status }) => status !== 'DELETED');
  const reaches = (id: string, status?: string) =>
    eventually(async () => assert.equal((await servers()).find((server) => server.id === id)?.status, status));
  const partsOf = async (kind: string, clusterId: string) =>
    (await owned(kind)).filter(({ description }) => description?.startsWith(markOf(clusterId)));

  return {
    cloud: cloudFor({ application_credential_id: credential.id, application_credential_secret: credential.secret }),
    clock,
    types: ['m1.small', 'm1.medium'],
    env,
    machines: async () =>
      (await servers()).map(({ id, metadata, status, flavor }) => ({
        id,
        node: metadata[tagKeys.pool] ? nodeName(metadata[tagKeys.pool], Number(metadata[tagKeys.number])) : 'foreign',
        state: states[status] ?? status,
        type: flavor.original_name,
      })),
    leftovers: project.leftovers,
    volumes: async () =>
      (await list('volumev3/volumes/detail')).map(({ id, size, attachments }) => ({
        id,
        sizeGb: size,
        machineId: attachments[0]?.server_id ?? null,
      })),
    sshFrom: async (clusterId) =>
      (await partsOf('security-groups', clusterId))[0].security_group_rules.flatMap((rule) =>
        rule.port_range_min === 22 ? rule.remote_ip_prefix : [],
      ),

    async addForeignMachine() {
      const [image] = (await send('GET image/images')).images;
      const server = { name: 'lab-compute001', flavorRef: 'small', imageRef: image.id, networks: 'none' };
      await reaches((await send('POST compute/servers', { server })).server.id, 'ACTIVE');
    },
    async deleteMachine(id) {
      await eventually(async () => assert.notEqual((await send(`GET compute/servers/${id}`)).server.status, 'BUILD'));
      await send(`DELETE compute/servers/${id}`);
      await reaches(id);
    },
    async stopMachine(id) {
      await reaches(id, 'ACTIVE');
      await send(`POST compute/servers/${id}/action`, { 'os-stop': null });
      await reaches(id, 'SHUTOFF');
    },
    async deleteNetwork(clusterId) {
      const [[router], [subnet]] = [await partsOf('routers', clusterId), await partsOf('subnets', clusterId)];
      for (const kind of ['floatingips', 'ports', 'routers', 'networks', 'security-groups']) {
        if (kind === 'routers')
          await send(`PUT network/routers/${router.id}/remove_router_interface`, { subnet_id: subnet.id });
        for (const { id } of await partsOf(kind, clusterId)) await send(`DELETE network/${kind}/${id}`);
      }
    },
    async blockNetwork(clusterId) {
      const [network] = await partsOf('networks', clusterId);
      const { port } = await send('POST network/ports', { port: { network_id: network.id } });
      return { id: port.id, remove: () => send(`DELETE network/ports/${port.id}`) };
    },

    capCapacity: (machines) => faults.capCapacity(machines, 'small'),
    stallLaunches: () => faults.hang(actions.launch),
    strike(interruption, call, { skip, times = Infinity }) {
      // So many attempts must fail before Muster hears of it. A POST is repeated only if it was throttled.
      const attempts = actions[call].startsWith('POST') && interruption !== 'throttled' ? 1 : call === 'remove' ? 6 : 3;
      const when = { skip, times: times * attempts };
      if (interruption === 'lost') faults.lose(actions[call], when);
      else faults.refuse(actions[call], { ...refusals[interruption], ...when });
    },
    failSecondPage() {
      faults.pageSize = 1;
      faults.refuse(actions.machines, { ...refusals.broken, skip: 1, times: 3 });
    },
    heal: () => faults.clear(),
  };
}
