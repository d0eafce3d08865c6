import type { Claiming } from '../../../cloud/claiming.ts';
import type { Session } from '../session.ts';
import { runJob } from '../waits.ts';
import { beside } from './beside.ts';
import { claim } from './claim.ts';
import { find } from './find.ts';

export function openClaiming(session: Session): Claiming {
  const { attempt } = session;
  return {
    find: (ids) => attempt('look for the machines', find(session, ids)),
    beside: (template, ids) => attempt("find the machines' subnet", beside(session, template, ids)),
    claim: (cluster, node, watch) =>
      runJob(session, watch, 'take over a machine', (job) => claim(job, cluster, node, watch.warn)),
  };
}
