import type { Editing } from '../../../cloud/editing.ts';
import type { CloudscaleSession } from '../session.ts';
import { checkAddress } from './address.ts';
import { relabel, tagsOf } from './labels.ts';
import { resize, typeFor } from './resize.ts';
import { revise, update } from './update.ts';

export function openEditing(session: CloudscaleSession): Editing {
  const { attempt } = session;
  return {
    checkAddress: (cluster, _, address) => attempt(`check ${address}`, checkAddress(session, cluster, address)),
    typeFor: (cluster, _, size) => attempt(`check the size ${size}`, typeFor(session, cluster, size)),
    resize: (cluster, id, type, watch) =>
      attempt(`change the flavor to ${type}`, resize(session, cluster, id, type, watch), watch),
    tagsOf: (cluster, ids) => attempt("read the nodes' tags", tagsOf(session, cluster, ids)),
    relabel: (cluster, id, labels) => attempt('change the name or tags', relabel(session, cluster, id, labels)),
    revise: (cluster, template) => attempt(`check ${template.name}`, revise(session, cluster, template)),
    update: (cluster, watch) =>
      attempt(`update the network of ${cluster.name}`, update(session, cluster, watch), watch),
  };
}
