import * as z from 'zod';
import type { Project } from './project.ts';
import { filtered, noContent, notFound, ok, parse, type Routes, tagsSchema } from './wire.ts';

export function addVolume(project: Project, server: any, size: { type: string; size_gb: number }, isRoot = false) {
  const name = `${server.name}-${isRoot ? 'root' : size.type}`;
  const volume = {
    ...project.stamp('volumes'),
    name,
    ...size,
    zone: server.zone,
    server_uuids: [server.uuid],
    tags: {},
  };
  project.volumes.set(volume.uuid, volume);
}

/** The root volume is first. */
export const volumesOf = ({ volumes }: Project, server: string) =>
  [...volumes.values()].filter(({ server_uuids }) => server_uuids.includes(server));

/** Only the root volume goes with its server. */
export function releaseVolumes(project: Project, server: string): void {
  const [root, ...others] = volumesOf(project, server);
  project.volumes.delete(root.uuid);
  for (const volume of others) volume.server_uuids = [];
}

export const volumeRoutes: Routes = {
  'GET volumes': ({ volumes }, call) => ok(filtered(volumes, call)),
  'GET volumes/ID': ({ volumes }, { id }) => ok(volumes.get(id) ?? notFound()),
  'PATCH volumes/ID'({ volumes }, { id, body }) {
    const changes = parse({ name: z.string().optional(), tags: tagsSchema.unwrap().optional() }, body);
    Object.assign(volumes.get(id) ?? notFound(), changes);
    return noContent;
  },
  'DELETE volumes/ID': ({ volumes }, { id }) => (volumes.delete(id) ? noContent : notFound()),
};
