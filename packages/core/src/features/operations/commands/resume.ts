import { MusterError } from '../../../base/errors.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { findOperation } from '../../../engine/commands/lookup.ts';
import { requireIdle } from '../../../engine/plan/propose.ts';
import type { Session } from '../../../engine/session.ts';
import { requireResumable } from '../../../engine/start.ts';
import { hasEnded } from '../../../model/lease.ts';
import type { Plan } from '../../../model/plan.ts';
import { withPrivateValuesOf } from '../../../model/private-values.ts';
import { narrows } from '../../../model/setup.ts';
import { leaseOf } from '../../../store/leases.ts';
import { startsNodes } from '../../leases/plan/lease.ts';
import { requireSameLease } from '../../leases/start.ts';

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
      pendingLease: undefined,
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
  const lease = plan.pendingLease || startsNodes(plan) ? leaseOf(session.store, cluster) : null;
  // The lease has changed since, by this operation or by an extension, and stays as it is.
  const isSettled = (plan.pendingLease?.before?.endsAt ?? null) !== (lease?.endsAt ?? null);
  const proposal = {
    plan: withBuilderArgs(session, isSettled ? { ...plan, pendingLease: undefined } : plan),
    resume: true,
  };
  requireSameLease(session, proposal);
  if (startsNodes(plan) && !proposal.plan.pendingLease && hasEnded(lease, session.clock.now()))
    throw new MusterError(
      'refused',
      `${cluster.name}'s lease has ended, so the next tick would undo this. Nothing was changed. ` +
        `Run \`muster extend ${cluster.name} TIME\`, and then \`muster resume ${id}\`.`,
    );
  return { kind: 'proposals', proposals: [proposal], warnings: [] };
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
