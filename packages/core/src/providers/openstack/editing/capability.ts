import type { Editing } from '../../../cloud/editing.ts';
import { prepare } from '../network/prepare.ts';
import { resolveTemplate } from '../resolve.ts';
import type { OpenStackSession } from '../session.ts';
import { checkAddress, checkRebuild } from './address.ts';
import { relabel, tagsOf } from './labels.ts';
import { resize, typeFor } from './resize.ts';

export function openEditing(session: OpenStackSession): Editing {
  const { attempt } = session;
  return {
    checkAddress: (cluster, pool, address) =>
      attempt(`check ${address}`, checkAddress(session, cluster, pool, address)),
    checkRebuild: (cluster) => attempt('check the network', checkRebuild(session, cluster)),
    typeFor: (cluster, pool, size, ids = []) =>
      attempt(`look up ${size}`, typeFor(session, cluster, { pool, size, ids })),
    resize: (cluster, id, type, watch) =>
      attempt('resize the server', resize(session, cluster, { id, type }, watch), watch),
    tagsOf: (cluster, ids) => attempt("read the nodes' metadata", tagsOf(session, cluster, ids)),
    relabel: (cluster, id, labels) => attempt("change the server's metadata", relabel(session, cluster, id, labels)),
    revise: (cluster, template) => attempt(`check ${template.name}`, resolveTemplate(session, template, cluster)),
    update: (cluster, watch) =>
      attempt(`update the network of ${cluster.name}`, prepare(session, cluster, watch), watch),
  };
}
