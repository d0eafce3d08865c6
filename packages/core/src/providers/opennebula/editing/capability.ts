import type { Editing } from '../../../cloud/editing.ts';
import type { OpenNebulaSession } from '../session.ts';
import { checkAddress } from './address.ts';
import { relabel, tagsOf } from './labels.ts';
import { resize, typeFor } from './resize.ts';
import { revise, update } from './update.ts';

export function openEditing(session: OpenNebulaSession): Editing {
  const { attempt } = session;
  return {
    checkAddress: (cluster, pool, address) =>
      attempt(`check ${address}`, checkAddress(session, cluster, pool, address)),
    typeFor: async (cluster, pool, size) => typeFor(cluster, pool, size),
    resize: (cluster, id, type) => attempt(`resize VM ${id}`, resize(session, cluster, id, type)),
    tagsOf: (cluster, ids) => attempt('read the tags', tagsOf(session, cluster, ids)),
    relabel: (cluster, id, labels) => attempt(`relabel VM ${id}`, relabel(session, cluster, id, labels)),
    revise: (cluster, template) => attempt(`check ${template.name}`, revise(session, cluster, template)),
    update: (cluster, watch) =>
      attempt(`update the security group of ${cluster.name}`, update(session, cluster, watch), watch),
  };
}
