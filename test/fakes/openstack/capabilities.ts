import type { Clock } from '../../../packages/core/src/base/clock.ts';
import type { GatewaysRig, Listing } from '../../contract/providers/gateways.ts';
import type { ImagingRig } from '../../contract/providers/imaging.ts';
import type { Backend, Front } from './front.ts';
import { type Project, providerRig } from './project.ts';

/** A backend on which a test may spoil uploads, or look at the cloud after each change. */
export function aWire(cloud: Backend) {
  const wire = {
    corrupts: false,
    afterChange: undefined as (() => Promise<void>) | undefined,
    backend: (async (call) => {
      if (wire.corrupts && Buffer.isBuffer(call.body)) call.body[call.body.length - 1] ^= 1;
      const reply = await cloud(call);
      if (call.method !== 'GET' && call.service === 'network') await wire.afterChange?.();
      return reply;
    }) as Backend,
  };
  return wire;
}

type Wire = ReturnType<typeof aWire>;

async function addImage({ send }: Project, fields: object): Promise<string> {
  const { id } = await send('POST image/images', { disk_format: 'raw', container_format: 'bare', ...fields });
  await send(`PUT image/images/${id}/file`, Buffer.alloc(1024));
  return id;
}

export function imagingRig(front: Front, wire: Wire, project: Project, clock?: Clock): ImagingRig {
  const images = async () => (await project.send(`GET image/images?owner=${project.id}`)).images.map(({ id }) => id);
  return {
    ...providerRig(front, project, clock),
    leftovers: async () => [...(await project.leftovers()), ...(await images())],
    readImage: async ({ id }) => ({ qcow2: await project.send(`GET image/images/${id}/file`) }),
    addForeignImage: (name) => addImage(project, { name }),
    corruptUploads() {
      wire.corrupts = true;
      return () => (wire.corrupts = false);
    },
  };
}

/** Of a project with one cluster. */
export async function routingIn({ owned }: Project, machineId: string): Promise<Listing> {
  const [[{ routes }], ports, groups] = await Promise.all(['routers', 'ports', 'security-groups'].map(owned));
  const servers = ports.filter(({ device_owner }) => device_owner.startsWith('compute:'));
  const port = servers.find(({ device_id }) => device_id === machineId);
  const node = servers.find((it) => it !== port) ?? { security_groups: [] };
  const rulesOf = ({ security_groups }) =>
    groups
      .filter(({ id }) => security_groups.includes(id))
      .flatMap((group) => group.security_group_rules)
      .filter(({ direction }) => direction === 'ingress');
  const udpOf = (it) => rulesOf(it).flatMap((rule) => (rule.protocol === 'udp' ? rule.port_range_min : []));
  const sent = routes.flatMap((it) => (it.nexthop === port.fixed_ips[0].ip_address ? it.destination : []));
  const pairs = port.allowed_address_pairs.map(({ ip_address }) => ip_address);
  const admitted = rulesOf(node).flatMap((rule) => (!rule.protocol && rule.remote_ip_prefix) || []);
  return {
    routes: [sent],
    routed: routes.map(({ destination }) => destination),
    admitted,
    forwards: pairs.length > 0 && sent.every((range) => pairs.includes(range) || !admitted.includes(range)),
    udpPorts: { gateway: udpOf(port), others: udpOf(node) },
  };
}

export function gatewaysRig(front: Front, wire: Wire, project: Project, clock?: Clock): GatewaysRig {
  const edit = async (change: (routes: any[]) => any[]) => {
    const [{ id, routes }] = await project.owned('routers');
    await project.send(`PUT network/routers/${id}`, { router: { routes: change(routes) } });
  };
  return {
    ...providerRig(front, project, clock),
    listing: (_, machineId) => routingIn(project, machineId),
    async addForeignRoute(_, destination) {
      await edit((routes) => [...routes, { destination, nexthop: '10.0.15.250' }]);
      return { remove: () => edit((routes) => routes.filter((it) => it.destination !== destination)) };
    },
    afterEachChange(look) {
      wire.afterChange = look;
      return () => (wire.afterChange = undefined);
    },
  };
}
