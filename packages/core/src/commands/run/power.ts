import type { Proposal } from '../../apply/start.ts';
import type { PowerAction } from '../../cloud/contract.ts';
import type { Cluster } from '../../model/cluster.ts';
import { nodesOf } from '../../model/node.ts';
import { actorOf, isPolicyActor } from '../../model/policy.ts';
import { formatTarget } from '../../model/target.ts';
import { planLeaseEnd } from '../../plan/lease-end.ts';
import { planPower } from '../../plan/power.ts';
import { wayOff, wayOffKeepingDisks } from '../../plan/stopping.ts';
import { workingPools } from '../../plan/winding-down.ts';
import type { Session } from '../../session.ts';
import { loadsOf, reachesSchedulers } from '../../setup/drain/sounding.ts';
import type { Handler } from '../command.ts';
import { leaseFlag, leaseRequestOf } from '../leasing.ts';
import { withGateway } from '../linked.ts';
import { findTargets } from '../lookup.ts';
import { propose, proposeWithCare } from '../propose.ts';
import { careOf } from '../ready.ts';

/** Each cluster has its own lock, and so gets its own plan. */
export function power(action: PowerAction): Handler {
  return async (session, input) => {
    const { args, switches } = input;
    const lease = action === 'on' ? leaseRequestOf(input) : undefined;
    const endsLease = action === 'off' && session.actor === actorOf('lease') && !switches.has('force');
    const proposals = findTargets(session, args).map(({ cluster, targets }) =>
      endsLease
        ? proposeLeaseEnd(session, cluster)
        : proposeWithCare(
            session,
            cluster,
            `power ${action} ${targets.map(formatTarget).join(' ')}${leaseFlag(lease)}`,
            careOf(switches, action === 'on'),
            (facts) => planPower(facts, action, targets, isPolicyActor(session.actor) ? wayOff : wayOffKeepingDisks),
            lease && { ...lease, partial: targets.every(({ name }) => name !== null) },
          ),
    );
    return { kind: 'proposals', proposals: await Promise.all(proposals), warnings: [] };
  };
}

function proposeLeaseEnd(session: Session, cluster: Cluster): Promise<Proposal> {
  return propose(session, cluster, `power off ${cluster.name}`, async (bare) => {
    const nodes = nodesOf(cluster, bare.inventory.machines);
    const pools = reachesSchedulers(session, cluster) ? workingPools(cluster, nodes) : [];
    const facts = { ...bare, loads: await loadsOf(session, bare, pools) };
    return withGateway(session, planLeaseEnd(facts), facts, { setup: false, mends: 'never' });
  });
}
