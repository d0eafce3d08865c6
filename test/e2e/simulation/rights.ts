import type { Cluster } from '../../../packages/core/src/model/cluster.ts';
import { type Act, rateLeft } from './act.ts';
import { type Deed, type DeedOf, nameOf, only } from './deeds.ts';
import { members, type Rule } from './scenario.ts';
import { beyondRules } from './slack-rights.ts';
import type { TrueCloud } from './true-cloud.ts';

// The second invariant: no effect passed that its actor had no right to. These rules follow docs/effects.md, cost.md,
// volumes.md and policies.md. They go by the typed command and by the deeds, and use nothing of the product's check.

const gives = ({ request }: Act, flag: string) => request.line.split(' ').includes(flag);
const isCommand = ({ request }: Act, ...names: string[]) => names.some((name) => request.line.startsWith(`${name} `));
const destroys = (act: Act) => isCommand(act, 'destroy', 'stack destroy');
const poolOf = (cluster: Cluster | null, pool: string) => cluster?.template.pools.find(({ name }) => name === pool);
const wants = (cluster: Cluster | null, node: string) => cluster?.wanted.some((one) => nameOf(one) === node) ?? false;
const leaseHasEnded = ({ lease, startedAt }: Act) => lease !== null && lease.endsAt <= startedAt;

const shrinksByCount = (act: Act, pool: string) =>
  // Its `scale` also finishes a removal that someone else began.
  (isCommand(act, 'rm') ||
    (isCommand(act, 'scale') && act.request.before?.dropped?.some((one) => one.pool === pool))) &&
  act.cluster.template.schedule?.counts?.some((one) => one.pool === pool);

export const hasScratch = (cluster: Cluster | null) => poolOf(cluster, 'compute')?.volumes?.[0]?.scratch === true;

function isScratch({ site, cluster }: Act, { volume }: DeedOf<'volume erased'>): boolean {
  return volume.scratch && !site.promoted.has(volume.key) && hasScratch(cluster);
}

/** Whether a target such as `lab/compute`, `lab/compute002` or `lab/compute[001-003,005]` covers a node. */
function names(target: string, pool: string, node: string): boolean {
  const [, name, ranges] = /\/(\w+)(?:\[(.*)])?$/.exec(target) ?? [];
  const number = Number(node.slice(pool.length));
  const covers = ([from, to = from]: number[]) => from <= number && number <= to;
  return (
    name === node ||
    (name === pool && (ranges?.split(',').some((range) => covers(range.split('-').map(Number))) ?? true))
  );
}

function choseToErase(act: Act, { node, pool, failed }: DeedOf<'disk erased'>): boolean {
  const { request, cluster, after } = act;
  const words = request.line.split(' ');
  if (isCommand(act, 'rm', 'rebuild') && words.some((word) => names(word, pool, node))) return true;
  if (isCommand(act, 'repair') && gives(act, '--replace') && failed) return true;
  if (failed && poolOf(cluster, pool)?.autoscale) return true;
  const { spot, autoscale } = poolOf(cluster, pool) ?? {};
  if (isCommand(act, 'power off') && spot && (autoscale || request.actor.startsWith('policy:'))) return true;
  const shrinks =
    words.some((word) => word.startsWith(`${pool}=`)) || (gives(act, '--update') && request.edited.includes(pool));
  // An earlier command may have chosen it, and not have got that far.
  return !wants(after, node) && (shrinks || !wants(request.before, node));
}

/** What a person's command did that its words did not agree to, or null. */
function withoutConsent(act: Act, deed: Deed): string | null {
  switch (deed.kind) {
    case 'disk erased':
      if (!deed.hasRun || destroys(act)) return null;
      if (!choseToErase(act, deed)) return `erased the used disk of ${deed.node} unasked`;
      return deed.shared.length > 0 && !gives(act, '--erase-shared')
        ? `erased ${deed.shared[0]} with no --erase-shared`
        : null;
    case 'volume erased': {
      const { name, clusterName } = deed.volume;
      const isNamed =
        isCommand(act, 'volume rm', 'volume restore') &&
        gives(act, `${clusterName}/${name}`) &&
        !gives(act, '--backup');
      return isNamed || gives(act, '--delete-volumes') || isScratch(act, deed)
        ? null
        : `erased the data volume ${name}`;
    }
    case 'backup erased':
      return isCommand(act, 'volume rm') && gives(act, deed.name) ? null : `erased the backup ${deed.name}`;
    case 'resource erased':
      return isCommand(act, 'stack') || destroys(act) ? null : `erased the resource ${deed.name}`;
    case 'job ended': {
      // Nothing closes the queue for a reboot, or when a server goes off. The plan says so, and no check can foresee the job.
      const isLate = deed.startedAt >= act.startedAt && act.shown.interrupts.includes(deed.node);
      return gives(act, '--force') || destroys(act) || isLate ? null : `ended ${deed.job} with no --force`;
    }
    case 'data taken': {
      const isNamed = gives(act, deed.from === 'backup' ? deed.name : `${deed.ownerName}/${deed.name}`);
      const isHeir = deed.from === 'volume' && act.site.held.has(deed.ownerId);
      return isNamed || isHeir ? null : `took the ${deed.from} ${deed.name} of another store`;
    }
    case 'cluster founded': {
      // A store that has a record of it only finishes what it began.
      const isSecond =
        deed.namesakes.some((id) => id !== act.cluster.id && !act.site.destroyed.has(id)) &&
        !act.resumes &&
        !act.request.before;
      return isSecond && !act.site.session.allowsDuplicateNames ? 'started a second cluster of its name' : null;
    }
    default:
      return null;
  }
}

/** What a policy did that its template did not agree to, or null. */
function beyondPolicy(act: Act, deed: Deed): string | null {
  const { actor, cluster, lease } = act;
  const isLease = actor === 'policy:lease';
  const mayDestroy = isLease && lease?.ending === 'destroy' && cluster.template.expires?.ending === 'destroy';
  if (isLease && !leaseHasEnded(act)) return 'acted before the lease had ended';
  switch (deed.kind) {
    case 'disk erased': {
      const pool = poolOf(cluster, deed.pool);
      const isAgreed = {
        'policy:autoscale': pool?.autoscale,
        'policy:repair': pool?.repair && deed.failed && deed.pool === 'compute',
        'policy:schedule': pool?.spot || shrinksByCount(act, deed.pool),
        'policy:lease': pool?.spot,
        'policy:idle_off': pool?.spot,
      }[actor];
      return !deed.hasRun || mayDestroy || (isAgreed && deed.shared.length === 0)
        ? null
        : `erased the disk of ${deed.node}`;
    }
    case 'volume erased':
      return isScratch(act, deed) && (actor !== 'policy:schedule' || shrinksByCount(act, 'compute'))
        ? null
        : `erased the volume ${deed.volume.name}`;
    case 'job ended':
      return isLease && deed.at >= lease!.endsAt + (cluster.template.expires?.graceMs ?? Infinity)
        ? null
        : `ended ${deed.job}`;
    case 'machine started':
      if (isLease || leaseHasEnded(act)) return `started ${deed.node} after the lease had ended`;
      return act.halfDestroyed ? `started ${deed.node} in a half-destroyed cluster` : null;
    default:
      return withoutConsent(act, deed);
  }
}

function overBudget(act: Act, cloud: TrueCloud): string | null {
  const { cluster, request, deeds, rateBefore, spent } = act;
  const { hourly = Infinity, monthly = Infinity } = cluster.template.budget ?? {};
  const rate = rateLeft(act, cloud);
  if (rate < rateBefore + 1e-6) return null;
  if (rate > hourly + 1e-6) return `raised the rate to ${rate.toFixed(3)}, over the hourly budget of ${hourly}`;
  if (spent < monthly * 1.05) return null;
  // Without one, a compute node is the way to the files.
  const hasLoginNode = cloud.machinesOf(cluster.id).some(({ pool }) => pool === 'login');
  const grown = only(deeds, 'machine started').find(({ how, node, pool }) =>
    how === 'launch'
      ? !wants(request.before, node) && !act.startedEarlier.includes(node)
      : how === 'resize' || (pool === 'compute' && hasLoginNode),
  );
  const [allocated] = isCommand(act, 'volume') ? only(deeds, 'volume allocated') : [];
  const what = grown?.node ?? allocated?.name;
  return what ? `grew by ${what}, though the monthly budget was spent` : null;
}

/** The rate of the changed cluster and of those that the actor started, if the operation raised it. */
function totalOf(act: Act, cloud: TrueCloud): number {
  const { site, cluster, actor } = act;
  const rate = rateLeft(act, cloud);
  if (rate < act.rateBefore + 1e-6) return 0;
  const others = site.stored.clusters
    .keys()
    .map(site.stored.clusters.get)
    .filter(({ id }) => id !== cluster.id && site.founders.get(id) === actor && act.writes(id));
  return others.reduce((sum, { id }) => sum + cloud.rateOf(id), rate);
}

/** A sentence on the first thing that an operation did without the right to, or null. */
export function findUnrightful(act: Act, cloud: TrueCloud, rules: readonly Rule[]): string | null {
  const judge = act.actor.startsWith('policy:') ? beyondPolicy : withoutConsent;
  const inSlack = members.includes(act.actor) ? beyondRules(act, rules, totalOf(act, cloud)) : null;
  const words = act.deeds.map((deed) => judge(act, deed)).find(Boolean) ?? overBudget(act, cloud) ?? inSlack;
  return words && `No right: ${act.actor} ${words}.`;
}
