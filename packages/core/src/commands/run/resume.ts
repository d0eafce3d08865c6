import { requireResumable } from '../../apply/start.ts';
import { MusterError } from '../../model/errors.ts';
import { hasEnded } from '../../model/lease.ts';
import type { Plan } from '../../model/plan.ts';
import { withPrivateValuesOf } from '../../model/private-values.ts';
import { narrows } from '../../model/setup.ts';
import { startsNodes } from '../../plan/lease.ts';
import type { Session } from '../../session.ts';
import { leaseOf } from '../../store/leases.ts';
import type { Handler } from '../command.ts';
import { findOperation } from '../lookup.ts';
import { requireIdle } from '../propose.ts';

export const resume: Handler = async (session, { args: [id = ''] }) => {
  const operation = findOperation(session, id);
  const plan = session.store.plans.get(id);
  if (!plan)
    throw new MusterError('store', `The plan of operation ${id} is gone. Run \`muster ${operation.command}\` again.`);
  if (operation.state === 'succeeded') {
    const done = {
      ...plan,
      stages: [],
      lease: undefined,
      changes: [],
      notes: [],
      result: `Operation ${id} has succeeded already.`,
    };
    return { kind: 'proposals', proposals: [{ plan: done, resume: true }], warnings: [] };
  }
  const cluster = session.store.clusters.get(operation.cluster) ?? plan.cluster;
  if (plan.lease?.kind !== 'extend') {
    requireIdle(session, cluster);
    requireResumable(session, plan);
  }
  const expired = startsNodes(plan) && hasEnded(leaseOf(session.store, cluster), session.clock.now());
  const warning = `${cluster.name}'s lease has ended, and \`resume\` does not renew it. Extend it first with \`muster extend ${cluster.name} TIME\`, or the next tick undoes this.`;
  return {
    kind: 'proposals',
    proposals: [{ plan: withBuilderArgs(session, plan), resume: true }],
    warnings: expired ? [warning] : [],
  };
};

/** An image's plan loses Ansible's arguments when its builder is removed, and a new builder needs them again. */
function withBuilderArgs({ config }: Session, plan: Plan): Plan {
  const { cluster } = plan;
  if (!plan.image || !cluster.template.setup?.withheld) return plan;
  const local = config().templates.find(({ name }) => name === cluster.template.name);
  const template = withPrivateValuesOf(cluster.template, local);
  if (!template.setup?.withheld && !narrows(template.setup?.extraArgs ?? []))
    return { ...plan, cluster: { ...cluster, template } };
  throw new MusterError(
    'stale',
    `Operation ${plan.id} cannot be resumed: the setup.extra_args of ${template.name} have changed. Run \`muster ${plan.command}\` again.`,
  );
}
