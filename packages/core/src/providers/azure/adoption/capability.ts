import type { Claiming } from '../../../cloud/adoption.ts';
import type { Session } from '../session.ts';
import { runJob } from '../wait.ts';
import { claim } from './adopt.ts';
import { find } from './find.ts';
import { beside } from './network.ts';

export function openClaiming(session: Session): Claiming {
  const { attempt } = session;
  return {
    find: (ids) => attempt('look for the machines', find(session, ids)),
    beside: (template, ids) => attempt("find the machines' subnet", beside(session, template, ids)),
    claim: (cluster, node, watch) =>
      runJob(session, watch, 'take over a machine', (job) => claim(job, cluster, node, watch.warn)),
  };
}
