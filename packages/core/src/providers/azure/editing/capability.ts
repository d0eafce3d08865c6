import type { Editing } from '../../../cloud/editing.ts';
import type { AzureSession } from '../session.ts';
import { runJob } from '../wait.ts';
import { checkAddress } from './address.ts';
import { relabel, tagsOf } from './labels.ts';
import { resize, typeFor } from './resize.ts';
import { revise, update } from './update.ts';

export function openEditing(session: AzureSession): Editing {
  const { attempt } = session;
  return {
    checkAddress: (cluster, _, address) => attempt(`check ${address}`, checkAddress(session, cluster, address)),
    typeFor: (cluster, pool, size, ids = []) =>
      attempt(`check ${size}`, typeFor(session, cluster, { pool, size, ids })),
    resize: (cluster, id, type, watch) =>
      runJob(session, watch, `change a node to ${type}`, (job) => resize(job, cluster, id, type)),
    tagsOf: (cluster, ids) => attempt("read the nodes' tags", tagsOf(session, cluster, ids)),
    relabel: (cluster, id, labels) => attempt('tag a node', relabel(session, cluster, id, labels)),
    revise: (cluster, template) => attempt(`check ${template.name}`, revise(session, cluster, template)),
    update: (cluster, watch) =>
      runJob(session, watch, `update the network of ${cluster.name}`, () => update(session, cluster, watch)),
  };
}
