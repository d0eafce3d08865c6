import { addVolume } from './cinder.ts';
import { addImage, fillImage } from './glance.ts';
import { addPort, dropPorts } from './neutron.ts';
import { page, Refused, type Request, type World } from './world.ts';

/** For each action: the statuses that allow it, its task, and the status that it ends in. */
const actions: Record<string, [RegExp, string, string]> = {
  'os-stop': [/ACTIVE|ERROR/, 'powering-off', 'SHUTOFF'],
  'os-start': [/SHUTOFF/, 'powering-on', 'ACTIVE'],
  shelve: [/ACTIVE|SHUTOFF/, 'shelving', 'SHELVED_OFFLOADED'],
  unshelve: [/SHELVED/, 'unshelving', 'ACTIVE'],
  SOFT: [/ACTIVE/, 'rebooting', 'ACTIVE'],
  HARD: [/ACTIVE|SHUTOFF|ERROR/, 'rebooting_hard', 'ACTIVE'],
};
const task = 'OS-EXT-STS:task_state';
const attached = 'os-extended-volumes:volumes_attached';

/** A task shows in one look, and has ended by the next. */
function look(world: World, server: any): object {
  const addresses = world
    .all('ports')
    .filter(({ device_id }) => device_id === server.id)
    .map(({ id, network_id, address }) => [
      network_id,
      [
        { addr: address, version: 4, 'OS-EXT-IPS:type': 'fixed' },
        ...world
          .all('floatingips')
          .filter(({ port_id }) => port_id === id)
          .map((it) => ({ addr: it.floating_ip_address, version: 4, 'OS-EXT-IPS:type': 'floating' })),
      ],
    ]);
  const seen = { ...server, addresses: Object.fromEntries(addresses) };
  if (server[task] === 'image_uploading') endSnapshot(world, server);
  Object.assign(server, server.next, { next: undefined, [task]: null });
  return seen;
}

function usage(world: World): Record<string, number> {
  const sum = (key: string) => world.all('servers').reduce((total, { flavor }) => total + (flavor?.[key] ?? 0), 0);
  const [instances, server_groups] = ['servers', 'os-server-groups'].map((kind) => world.all(kind).length);
  return { instances, server_groups, cores: sum('vcpus'), ram: sum('ram') };
}

function limits(world: World): object {
  const [used, most] = [usage(world), (name: string) => world.knobs.quotas[name] ?? -1];
  const absolute = {
    maxTotalInstances: most('instances'),
    totalInstancesUsed: used.instances,
    maxTotalCores: most('cores'),
    totalCoresUsed: used.cores,
    maxTotalRAMSize: most('ram'),
    totalRAMUsed: used.ram,
    maxServerGroups: most('server_groups'),
    totalServerGroupsUsed: used.server_groups,
    maxServerGroupMembers: most('server_group_members'),
    maxServerMeta: most('metadata_items'),
  };
  return { limits: { absolute } };
}

function listFlavors(world: World, { parts: [, id], query }: Request): object {
  if (id !== 'detail') return { extra_specs: world.get('flavors', id).extra_specs ?? {} };
  const hasSpecs = Number(world.knobs.microversion.slice(2)) >= 61;
  const shown = world.all('flavors').map((it) => (hasSpecs ? it : { ...it, extra_specs: undefined }));
  return page('flavors', shown, query);
}

/** Takes room in the zone that was asked for, or else in any. Undefined if there is none. */
function schedule({ knobs: { zones } }: World, flavorId: string, asked?: string): string | undefined {
  if (asked !== undefined && (zones[asked] ?? null) === null)
    throw new Refused(400, 'The requested availability zone is not available');
  const zone = (asked === undefined ? Object.keys(zones) : [asked]).find((name) => zones[name]! > 0);
  if (zone === undefined || flavorId === 'vast') return undefined;
  zones[zone]!--;
  return zone;
}

function boot(world: World, request: any): object {
  const { name, metadata = {}, flavorRef, networks, key_name, security_groups = [] } = request.server;
  const flavor = world.get('flavors', flavorRef);
  if (key_name) world.get('os-keypairs', key_name);
  if (flavor['OS-FLV-DISABLED:disabled']) throw new Refused(400, `Flavor ${flavor.id} could not be found.`);
  const wanted = { instances: 1, cores: flavor.vcpus, ram: flavor.ram, metadata_items: Object.keys(metadata).length };
  world.requireRoom(403, usage(world), wanted);
  const groupId = request['os:scheduler_hints']?.group;
  const members = groupId ? world.get('os-server-groups', groupId).members : [];
  world.requireRoom(403, { server_group_members: members.length }, { server_group_members: groupId ? 1 : 0 });
  const zone = schedule(world, flavor.id, request.server.availability_zone);
  const isPlaced = zone !== undefined;
  const server = world.add('servers', {
    name,
    metadata,
    request,
    image: request.server.imageRef ? { id: request.server.imageRef } : '',
    status: 'BUILD',
    'OS-EXT-AZ:availability_zone': zone ?? '',
    created: new Date().toISOString(),
    flavor: { original_name: flavor.name, vcpus: flavor.vcpus, ram: flavor.ram },
    [task]: 'scheduling',
    next: isPlaced
      ? { status: 'ACTIVE' }
      : { status: 'ERROR', 'OS-SRV-USG:launched_at': null, fault: { message: 'No valid host was found. ' } },
  });
  members.push(server.id);
  const disks = (isPlaced && request.server.block_device_mapping_v2) || [];
  server.next[attached] = disks
    .filter(({ destination_type }) => destination_type === 'volume')
    .map(({ volume_size: size, volume_type }) => ({
      id: addVolume(world, { size, volume_type, status: 'in-use', attachments: [{ server_id: server.id }] }).id,
      delete_on_termination: true,
    }));
  const bound = { device_id: server.id, device_owner: 'compute:nova' };
  for (const { uuid, port } of isPlaced && networks !== 'none' ? networks : []) {
    if (port) Object.assign(world.get('ports', port), bound);
    else
      addPort(world, {
        network_id: uuid,
        security_groups: security_groups.map((it) => it.name),
        byNova: true,
        ...bound,
      });
  }
  return { server: { id: server.id } };
}

/** It inherits the properties of the server's own image. */
function snapshot(world: World, server: any, { name, metadata }: any): object {
  if (!/^(ACTIVE|SHUTOFF)$/.test(server.status) || server[task]) throw new Refused(409, 'Cannot createImage now.');
  const { id: _, ...inherited } = world.get('images', server.image.id);
  server[task] = 'image_uploading';
  server.snapshot = addImage(world, { ...inherited, name, image_type: 'snapshot', ...metadata }).id;
  return { image_id: server.snapshot };
}

function endSnapshot(world: World, server: any): void {
  const image = world.all('images').find(({ id }) => id === server.snapshot);
  if (world.knobs.snapshotsFail) world.drop('images', (it) => it === image);
  else if (image) fillImage(world, image, Buffer.alloc(1024));
}

function servers(world: World, { method, parts: [, id, part, item], query, body }: Request): unknown {
  if (id === undefined) return boot(world, body);
  if (id === 'detail')
    return page(
      'servers',
      world.all('servers').map((it) => look(world, it)),
      query,
    );
  const server = world.get('servers', id);
  if (method === 'GET') return { server: look(world, server) };
  if (method === 'DELETE' && part === 'metadata') {
    delete server.metadata[item];
    return undefined;
  }
  if (method === 'DELETE') {
    dropPorts(world, (port) => port.device_id === id && port.byNova);
    for (const port of world.all('ports'))
      if (port.device_id === id) Object.assign(port, { device_id: '', device_owner: '' });
    world.drop('volumes', ({ attachments }) => attachments[0]?.server_id === id);
    for (const group of world.all('os-server-groups')) group.members = group.members.filter((it) => it !== id);
    return world.drop('servers', (it) => it === server);
  }
  if (method === 'PUT') return { server: Object.assign(server, body.server) };
  if (part === 'metadata') {
    if (!/^(ACTIVE|SHUTOFF|PAUSED|SUSPENDED)$/.test(server.status) || server[task])
      throw new Refused(409, `Cannot update metadata while it is ${server.status}.`);
    server.metadata = { ...server.metadata, ...body.metadata };
    return { metadata: server.metadata };
  }
  const [action] = Object.keys(body);
  if (action === 'createImage') return snapshot(world, server, body.createImage);
  if (action === 'os-getConsoleOutput') return { output: world.knobs.console };
  const [allowed, work, status] = actions[body.reboot?.type ?? action];
  if (!allowed.test(server.status) || server[task] || server['OS-SRV-USG:launched_at'] === null)
    throw new Refused(409, `Cannot ${action} it while it is ${server.status}.`);
  Object.assign(server, { [task]: work, next: { status } });
  return undefined;
}

export function nova(world: World, request: Request): unknown {
  const {
    method,
    parts: [kind, id],
    body,
  } = request;
  if (kind === 'servers') return servers(world, request);
  if (kind === 'flavors') return listFlavors(world, request);
  if (kind === 'os-availability-zone') {
    const zones = Object.entries(world.knobs.zones);
    return {
      availabilityZoneInfo: zones.map(([zoneName, room]) => ({ zoneName, zoneState: { available: room !== null } })),
    };
  }
  if (kind === 'limits') return limits(world);
  if (kind === 'os-keypairs') {
    if (method === 'GET') return { keypair: world.get(kind, id) };
    if (world.all(kind).some(({ name }) => name === body.keypair.name)) throw new Refused(409, 'The key pair exists.');
    return { keypair: world.add(kind, { ...body.keypair, id: body.keypair.name }) };
  }
  if (kind === 'os-server-groups') {
    if (method === 'GET') return { server_groups: world.all(kind) };
    return method === 'POST'
      ? { server_group: world.add(kind, { ...body.server_group, members: [] }) }
      : world.drop(kind, (it) => it.id === id);
  }
  if (kind === '') return { version: { version: world.knobs.microversion, min_version: '2.1' } };
  throw new Refused(400, `The stand-in has no ${kind}.`);
}
