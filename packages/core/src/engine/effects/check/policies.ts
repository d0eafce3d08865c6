import { listed } from '../../../base/wording.ts';
import { describeErasure, type Effects, endsJobs, type Erasure } from '../../../model/effects.ts';
import { isDisposable } from '../../../model/failed-nodes.ts';
import type { Machine } from '../../../model/inventory.ts';
import { graceEndsAt } from '../../../model/lease.ts';
import type { Market } from '../../../model/placement.ts';
import type { PolicyName } from '../../../model/policy.ts';
import { isServerPool } from '../../../model/servers.ts';
import { type Pool, scheduledCountsOf } from '../../../model/template.ts';
import { stopMethodOf } from '../../plan/stopping.ts';
import type { CheckLimits } from './limits.ts';

/** Nobody is asked before a policy acts, so it may lose only what the template agreed to. */
export function checkPolicy(effects: Effects, policy: PolicyName, limits: CheckLimits): string | null {
  const { command, cluster } = limits.plan;
  const refuse = (loss: string): string =>
    `${cluster.name}: \`${command}\` would ${loss}, which its ${policy} may not do. Nothing was changed. A person can run that command.`;
  const markets = new Map<string | null, Market | undefined>(limits.machines.map(({ id, market }) => [id, market]));
  const lost = effects.erases.filter(
    (erasure) => erasure.everUsed && !mayErase(policy, { ...erasure, market: markets.get(erasure.id) }, limits),
  );
  if (lost.length > 0) return refuse(`erase ${listed(lost.map(describeErasure))}`);
  if (cluster.destroying && effects.starts.length > 0) return refuse('start nodes in a half-destroyed cluster');
  const { lease } = limits;
  const isGraceOver = policy === 'lease' && lease !== null && effects.at >= graceEndsAt(cluster.template, lease);
  if (!endsJobs(effects) || isGraceOver) return null;
  return refuse(`end ${effects.ends === 'unknown' ? 'jobs that Muster cannot list' : listed(effects.ends)}`);
}

function mayErase(
  policy: PolicyName,
  { kind, id, pool, shared, market }: Erasure & Pick<Machine, 'market'>,
  { plan, lease }: CheckLimits,
): boolean {
  if (kind === 'volume' || kind === 'image') return false;
  // The pool's `prebuild` agreed to it.
  if (kind === 'prebuilt image') return true;
  const isSpotDisk = kind === 'disk' && pool !== null && stopMethodOf(plan.cluster, { id, pool, market }) === 'remove';
  const { template } = plan.cluster;
  // The scratch volume of a node that has lost its machine has no pool.
  const isOfWorker = (consents: (pool: Pool) => boolean): boolean =>
    (kind === 'disk' || kind === 'scratch volume') &&
    shared.length === 0 &&
    template.pools.some((one) => (pool ?? one.name) === one.name && consents(one) && !isServerPool(template, one.name));
  switch (policy) {
    case 'lease':
      return plan.destroys ? lease?.ending === 'destroy' : isSpotDisk;
    case 'autoscale':
      return shared.length === 0 && (pool === null || isDisposable(plan.cluster, pool));
    case 'schedule':
      return isSpotDisk || isOfWorker(({ name }) => scheduledCountsOf(template, name).length > 0);
    case 'repair':
      return isOfWorker(({ repair }) => repair === true);
    case 'idle_off':
      return isSpotDisk;
  }
}
