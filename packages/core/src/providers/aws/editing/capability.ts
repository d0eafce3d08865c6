import type { Editing } from '../../../cloud/editing.ts';
import type { AwsSession } from '../session.ts';
import { checkAddress } from './address.ts';
import { relabel, tagsOf } from './labels.ts';
import { resize, typeFor } from './resize.ts';
import { revise } from './revise.ts';
import { updateNetwork } from './update.ts';

export function openEditing(session: AwsSession): Editing {
  const { attempt } = session;
  return {
    checkAddress: (cluster, pool, address) =>
      attempt(`check ${address}`, checkAddress(session, cluster, pool, address)),
    typeFor: (cluster, pool, size, ids = []) =>
      attempt('check the size', typeFor(session, cluster, { pool, size, ids })),
    resize: (cluster, id, type, watch) =>
      attempt(`change ${id} to ${type}`, resize(session, cluster, { id, type }, watch), watch),
    tagsOf: (cluster, ids) => attempt("read the nodes' tags", tagsOf(session, cluster, ids)),
    relabel: (cluster, id, labels) => attempt(`tag ${id}`, relabel(session, cluster, id, labels)),
    revise: (cluster, template) => attempt(`check ${template.name}`, revise(session, cluster, template)),
    update: (cluster, watch) =>
      attempt(`update the network of ${cluster.name}`, updateNetwork(session, cluster, watch), watch),
  };
}
