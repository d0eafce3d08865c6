import { page, projectId, Refused, type Request, type World } from './world.ts';

const types = ['__DEFAULT__', 'fast'];

const usageOf = ({ size, volume_type: type }: any): Record<string, number> => ({
  volumes: 1,
  gigabytes: size,
  [`volumes_${type}`]: 1,
  [`gigabytes_${type}`]: size,
});

function usage(world: World): Record<string, number> {
  const used: Record<string, number> = {};
  for (const [name, amount] of world.all('volumes').flatMap((it) => Object.entries(usageOf(it))))
    used[name] = (used[name] ?? 0) + amount;
  return used;
}

const made = () => ({ status: 'available', description: null, metadata: {}, created_at: new Date().toISOString() });

export function addVolume(world: World, fields: any): any {
  const volume = { ...made(), attachments: [], ...fields, volume_type: fields.volume_type ?? types[0] };
  world.requireRoom(413, usage(world), { ...usageOf(volume), per_volume_gigabytes: volume.size });
  return world.add('volumes', volume);
}

function quotaSet(world: World): object {
  const used = usage(world);
  const own = Object.entries(world.knobs.quotas).filter(([name]) => /volumes|gigabytes/.test(name));
  const rows = own.map(([name, limit]) => [name, { limit, in_use: used[name] ?? 0, reserved: 0 }]);
  return { quota_set: { id: projectId, ...Object.fromEntries(rows) } };
}

/** Records and quotas only, and no work takes time. Attaching and resizing are tested on the real Cinder. */
export function cinder(world: World, { method, parts: [, kind, id, part], query, body }: Request): unknown {
  if (kind === undefined) return { versions: [{ version: '3.70' }] };
  if (kind === 'os-quota-sets') return quotaSet(world);
  if (kind === 'types') return { volume_types: types.map((name) => ({ id: name, name })) };
  if (kind === 'os-availability-zone')
    return { availabilityZoneInfo: world.knobs.volumeZones.map((zoneName) => ({ zoneName })) };
  if (method === 'GET' && (id === undefined || id === 'detail')) return page(kind, world.all(kind), query);
  const one = kind.slice(0, -1);
  if (id === undefined && kind === 'volumes') return { volume: addVolume(world, body.volume) };
  if (id === undefined) {
    const source = structuredClone(world.get('volumes', body.backup.volume_id));
    return { backup: world.add(kind, { ...made(), ...body.backup, size: source.size, source }) };
  }
  const thing = world.get(kind, id);
  if (method === 'DELETE') return world.drop(kind, (it) => it === thing);
  if (part === 'metadata') return { metadata: Object.assign(thing.metadata, body.metadata) };
  if (part === 'restore') return void (world.get('volumes', body.restore.volume_id).metadata = thing.source.metadata);
  if (part !== undefined) throw new Refused(400, `The stand-in has no ${part} of ${kind}.`);
  return { [one]: Object.assign(thing, body?.[one]) };
}
