import * as z from 'zod';
import { zoneSchema } from './catalogue.ts';
import { checkTags, retag } from './networks.ts';
import { type Project, stubOf } from './project.ts';
import { created, filtered, noContent, notFound, ok, parse, refuse, type Routes, tagsSchema } from './wire.ts';

const membersOf = ({ servers }: Project, id: string) =>
  [...servers.values()].filter((server) => server.server_groups.some(({ uuid }: any) => uuid === id));

const shown = (project: Project, group: any) => ({ ...group, servers: membersOf(project, group.uuid).map(stubOf) });

export function joinGroup(project: Project, uuid: string, zone: string) {
  const group = project.groups.get(uuid) ?? refuse(`There is no server group ${uuid}.`, 'server_groups');
  if (group.zone.slug !== zone) refuse('The server group is in another zone.', 'server_groups');
  if (membersOf(project, uuid).length >= 4) refuse('A server group holds at most 4 servers.', 'server_groups');
  return stubOf(group);
}

export const groupRoutes: Routes = {
  'GET server-groups': (project, call) => ok(filtered(project.groups, call).map((each) => shown(project, each))),
  'GET server-groups/ID': (project, { id }) => ok(shown(project, project.groups.get(id) ?? notFound())),
  'POST server-groups'(project, { body }) {
    const shape = { name: z.string(), type: z.literal('anti-affinity'), zone: zoneSchema, tags: tagsSchema };
    const { zone, ...rest } = parse(shape, body);
    checkTags(project, rest.tags);
    const group = { ...project.stamp('server-groups'), ...rest, zone: { slug: zone } };
    project.groups.set(group.uuid, group);
    return created(shown(project, group));
  },
  'PATCH server-groups/ID': (project, { id, body }) => retag(project, project.groups.get(id), body),
  'DELETE server-groups/ID'(project, { id }) {
    if (membersOf(project, id).length > 0) refuse('The server group still has servers.');
    return project.groups.delete(id) ? noContent : notFound();
  },
};
