import * as z from 'zod';
import { zoneSchema } from './catalogue.ts';
import { type Project, stubOf } from './project.ts';
import { created, filtered, noContent, notFound, ok, parse, refuse, type Routes, tagsSchema } from './wire.ts';

function store(project: Project, fields: object) {
  const volume = { ...project.stamp('volumes'), server_uuids: [], tags: {}, busyFor: 0, reverts: [], ...fields };
  project.volumes.set(volume.uuid, volume);
  return volume;
}

export function addVolume(project: Project, server: any, size: { type: string; size_gb: number }, isRoot = false) {
  const name = `${server.name}-${isRoot ? 'root' : size.type}`;
  store(project, { name, ...size, zone: server.zone, server_uuids: [server.uuid], isRoot });
}

/** The root volume is first. */
export const volumesOf = ({ volumes }: Project, server: string) =>
  [...volumes.values()]
    .filter(({ server_uuids }) => server_uuids.includes(server))
    .toSorted((a, b) => Number(b.isRoot ?? false) - Number(a.isRoot ?? false));

/** Only the root volume goes with its server. */
export function releaseVolumes(project: Project, server: string): void {
  const [root, ...others] = volumesOf(project, server);
  project.volumes.delete(root.uuid);
  for (const volume of others) volume.server_uuids = [];
}

/** As for a server, time passes as it is looked at. */
function shown({ servers }: Project, volume: any) {
  const { busyFor, isRoot: _, reverts: __, ...rest } = volume;
  volume.busyFor = Math.max(0, busyFor - 1);
  return {
    ...rest,
    servers: volume.server_uuids.map((id: string) => stubOf(servers.get(id))),
    current_operation: busyFor > 0 ? 'reverting' : null,
  };
}

function shownSnapshot({ snapshots }: Project, snapshot: any) {
  const { busyFor, ...rest } = snapshot;
  if (snapshot.busyFor-- > 0) return [rest];
  if (snapshot.status !== 'deleting') return [{ ...rest, status: (snapshot.status = 'available') }];
  snapshots.delete(snapshot.uuid);
  return [];
}

const snapshotsOf = ({ snapshots }: Project, id: string) =>
  [...snapshots.values()].filter(({ source_volume }) => source_volume.uuid === id);

function idle({ volumes }: Project, id: string) {
  const volume = volumes.get(id) ?? notFound();
  return volume.busyFor > 0 ? refuse('The volume is being reverted.') : volume;
}

function readySnapshot({ snapshots }: Project, id: string) {
  const snapshot = snapshots.get(id) ?? refuse('There is no such snapshot.');
  return snapshot.status === 'available' ? snapshot : refuse(`The snapshot is ${snapshot.status}.`);
}

function checkSize(type: string, size: number): void {
  if (type === 'bulk' && size % 100 !== 0) refuse('It must be a multiple of 100.', 'size_gb');
}

function checkServers(project: Project, volume: any, [id]: string[]): void {
  for (const uuid of [id, ...volume.server_uuids].filter(Boolean)) {
    const server = project.servers.get(uuid) ?? refuse('There is no such server.', 'server_uuids');
    if (server.zone.slug !== volume.zone.slug) refuse('The server is in another zone.', 'server_uuids');
    if (project.isChanging(server)) refuse('The server is changing.', 'server_uuids');
  }
}

/** The Ansible collection sends `servers` where the Go SDK sends `server_uuids`. */
const underOneName = ({ servers, ...rest }: any) => ({ ...rest, ...(servers && { server_uuids: servers }) });

const [name, size_gb, server_uuids] = [z.string().min(1), z.int().min(1), z.array(z.string()).max(1)];

export const volumeRoutes: Routes = {
  'GET volumes': (project, call) => ok(filtered(project.volumes, call).map((volume) => shown(project, volume))),
  'GET volumes/ID': (project, { id }) => ok(shown(project, project.volumes.get(id) ?? notFound())),
  'POST volumes'(project, { body }) {
    if ('volume_snapshot_uuid' in body) {
      const { volume_snapshot_uuid, ...rest } = parse(
        { name, volume_snapshot_uuid: z.string(), tags: tagsSchema },
        body,
      );
      const snapshot = readySnapshot(project, volume_snapshot_uuid);
      const { type, zone } = project.volumes.get(snapshot.source_volume.uuid);
      return created(shown(project, store(project, { ...rest, type, zone, size_gb: snapshot.size_gb })));
    }
    const type = z.enum(['ssd', 'bulk']).default('ssd');
    const asked = parse(
      { name, size_gb, type, zone: zoneSchema, server_uuids: server_uuids.default([]), tags: tagsSchema },
      underOneName(body),
    );
    const fields = { ...asked, zone: { slug: asked.zone } };
    checkSize(asked.type, asked.size_gb);
    checkServers(project, fields, []);
    return created(shown(project, store(project, fields)));
  },
  'PATCH volumes/ID'(project, { id, body }) {
    const volume = idle(project, id);
    const changes = parse(
      z.object({ name, size_gb, server_uuids, tags: tagsSchema.unwrap() }).partial().shape,
      underOneName(body),
    );
    if (Object.keys(changes).length > 1) refuse('Only one attribute can be changed at a time.');
    if (changes.size_gb) checkSize(volume.type, changes.size_gb);
    if ((changes.size_gb ?? Infinity) < volume.size_gb) refuse('A volume cannot shrink.', 'size_gb');
    if (changes.server_uuids) checkServers(project, volume, changes.server_uuids);
    Object.assign(volume, changes);
    return noContent;
  },
  'POST volumes/ID/revert'(project, { id, body }) {
    const volume = idle(project, id);
    const snapshot = readySnapshot(project, parse({ snapshot: z.string() }, body).snapshot);
    if (volume.server_uuids.length > 0) refuse('An attached volume cannot be reverted.');
    if (snapshotsOf(project, id).at(-1) !== snapshot) refuse("That is not the volume's newest snapshot.");
    volume.reverts.push(snapshot.name);
    volume.busyFor = project.faults.changingFor;
    return noContent;
  },
  'DELETE volumes/ID'(project, { id }) {
    if (snapshotsOf(project, idle(project, id).uuid).length > 0) refuse('The volume still has snapshots.');
    project.volumes.delete(id);
    return noContent;
  },

  'GET volume-snapshots': (project, call) =>
    ok(filtered(project.snapshots, call).flatMap((snapshot) => shownSnapshot(project, snapshot))),
  'GET volume-snapshots/ID': (project, { id }) =>
    ok(shownSnapshot(project, project.snapshots.get(id) ?? notFound())[0] ?? notFound()),
  'POST volume-snapshots'(project, { body }) {
    const asked = parse({ name, source_volume: z.string(), tags: tagsSchema }, body);
    const volume = idle(project, asked.source_volume);
    const snapshot = {
      ...project.stamp('volume-snapshots'),
      ...asked,
      source_volume: stubOf(volume),
      size_gb: volume.size_gb,
      zone: volume.zone,
      status: 'creating',
      busyFor: project.faults.changingFor,
    };
    project.snapshots.set(snapshot.uuid, snapshot);
    return created(shownSnapshot(project, snapshot)[0]);
  },
  'DELETE volume-snapshots/ID'(project, { id }) {
    if (!project.snapshots.has(id)) notFound();
    Object.assign(readySnapshot(project, id), { status: 'deleting', busyFor: project.faults.changingFor });
    return noContent;
  },
};
