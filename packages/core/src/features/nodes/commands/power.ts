import type { PowerAction } from '../../../cloud/contract.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { findTargets } from '../../../engine/commands/lookup.ts';
import { planOptionsOf } from '../../../engine/plan/extend.ts';
import { proposeExtended } from '../../../engine/plan/propose.ts';
import { stopMethodOf, stopMethodKeepingDisks } from '../../../engine/plan/stopping.ts';
import { actorOf, isPolicyActor } from '../../../model/policy.ts';
import { formatTarget } from '../../../model/target.ts';
import { leaseFlag, leaseRequestOf, proposeLeaseEnd } from '../../leases/index.ts';
import { planPower } from '../plan/power.ts';

/** Each cluster has its own lock, and so gets its own plan. */
export function power(action: PowerAction): Handler {
  return async (session, input) => {
    const { args, switches } = input;
    const lease = action === 'on' ? leaseRequestOf(input) : undefined;
    const endsLease = action === 'off' && session.actor === actorOf('lease') && !switches.has('force');
    const proposals = findTargets(session, args).map(({ cluster, targets }) =>
      endsLease
        ? proposeLeaseEnd(session, cluster)
        : proposeExtended(
            session,
            cluster,
            `power ${action} ${targets.map(formatTarget).join(' ')}${leaseFlag(lease)}`,
            planOptionsOf(switches, action === 'on'),
            (facts) =>
              planPower(facts, action, targets, isPolicyActor(session.actor) ? stopMethodOf : stopMethodKeepingDisks),
            lease && { ...lease, partial: targets.every(({ name }) => name !== null) },
          ),
    );
    return { kind: 'proposals', proposals: await Promise.all(proposals), warnings: [] };
  };
}
