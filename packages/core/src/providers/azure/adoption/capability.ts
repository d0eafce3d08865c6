import type { Adoption } from '../../../cloud/adoption.ts';
import type { AzureSession } from '../session.ts';
import { runJob } from '../wait.ts';
import { adopt } from './adopt.ts';
import { find } from './find.ts';
import { joinNetworkOf } from './network.ts';

export function openAdoption(session: AzureSession): Adoption {
  const { attempt } = session;
  return {
    find: (ids) => attempt('look for the machines', find(session, ids)),
    joinNetworkOf: (template, ids) => attempt("find the machines' subnet", joinNetworkOf(session, template, ids)),
    adopt: (cluster, node, watch) =>
      runJob(session, watch, 'take over a machine', (job) => adopt(job, cluster, node, watch.warn)),
  };
}
