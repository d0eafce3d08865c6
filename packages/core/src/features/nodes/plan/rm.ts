import { overlap } from '../../../base/cidr.ts';
import { MusterError } from '../../../base/errors.ts';
import type { Facts } from '../../../engine/plan/facts.ts';
import { type Cluster, wantedIn } from '../../../model/cluster.ts';
import { formatNodes, nameOf, nodeName, numberIn, placeOf } from '../../../model/names.ts';
import { type Node, nodesOf } from '../../../model/node.ts';
import type { Change, Draft } from '../../../model/plan.ts';
import { formatTarget, isMeant, selectOne, type Target } from '../../../model/target.ts';
import { applyCounts } from './counts.ts';
import { describeStrays, droppedAfter, removeSteps } from './pool.ts';

/** `wasRemoved` tells whether an earlier operation removed the node that a word meant. */
export function planRm(
  facts: Facts,
  targets: readonly Target[],
  wasRemoved = (_word: string): boolean => false,
): Draft {
  const { cluster, inventory } = facts;
  const nodes = nodesOf(cluster, inventory.machines);
  const pools = cluster.template.pools.map(({ name }) => name);
  const absent = targets.filter((target) => isGone(target, facts, nodes, wasRemoved));
  // A stray may be somebody's copy of a node, so it goes only if it is named by itself.
  const selected = new Set(
    targets.flatMap((target) =>
      absent.includes(target)
        ? []
        : selectOne(target, pools, nodes).filter((node) => !node.stray || isMeant(node, target.name ?? '')),
    ),
  );
  const chosen = nodes.filter((node) => selected.has(node));
  requireClaimed(cluster, chosen);
  const own = chosen.filter(({ stray }) => !stray);
  const touched = [...new Set(chosen.map(({ pool }) => pool))];

  const requests = [...new Set(own.map(({ pool }) => pool))].map((pool) => ({
    pool,
    amount: -own.filter((node) => node.pool === pool).length,
    relative: true,
  }));
  const counts = applyCounts(cluster.name, cluster.template, (pool) => wantedIn(cluster, pool), requests);
  const changes = touched.flatMap((pool): Change[] => {
    const members = own.filter((node) => node.pool === pool);
    const strays = chosen.filter((node) => node.pool === pool && node.stray);
    return [
      ...(members.length > 0
        ? [`${wantedIn(cluster, pool)} -> ${counts.get(pool)}: remove ${formatNodes(members)}`]
        : []),
      ...(strays.length > 0 ? [`remove ${describeStrays(strays)}`] : []),
    ].map((text) => ({ effect: 'remove', subject: pool, text }));
  });
  const steps = touched.flatMap((pool) =>
    removeSteps(
      pool,
      chosen.filter((node) => node.pool === pool),
    ),
  );
  const leaving = new Set(own.map(({ pool, number }) => nodeName(pool, number)));
  const gone =
    absent.length > 0
      ? `${absent.map(formatTarget).join(', ')} ${absent.length === 1 ? 'is' : 'are'} gone already.`
      : null;
  return {
    cluster: {
      ...cluster,
      wanted: cluster.wanted.filter(({ pool, number }) => !leaving.has(nodeName(pool, number))),
      dropped: droppedAfter(cluster, chosen, []),
    },
    stages: steps.length > 0 ? [steps] : [],
    changes,
    notes: gone && steps.length > 0 ? [gone] : [],
    result:
      steps.length > 0
        ? `${cluster.name} no longer has ${formatNodes(chosen)}.`
        : (gone ?? `${cluster.name} has no nodes there.`),
    scope: { pools: [], nodes: chosen.map(({ name }) => name) },
  };
}

/** No listing shows a machine that an adoption has yet to tag, so its node would be dropped while it runs on. */
function requireClaimed({ name, unclaimed = [] }: Cluster, chosen: readonly Node[]): void {
  const places = new Set(unclaimed.map(placeOf));
  const untaken = chosen.filter((node) => node.id === null && places.has(placeOf(node)));
  if (untaken.length === 0) return;
  throw new MusterError(
    'refused',
    `${name} has not adopted ${formatNodes(untaken)} yet, so Muster cannot remove it. Run \`muster adopt\` with --from-elasticluster again first.`,
  );
}

/** A word that means no node is gone only if it could have meant nothing else, or was seen to go. */
function isGone(
  target: Target,
  { cluster, inventory }: Facts,
  nodes: readonly Node[],
  wasRemoved: (word: string) => boolean,
): boolean {
  const { name, numbers } = target;
  const { network } = cluster.template;
  const pools = cluster.template.pools.map((pool) => pool.name);
  if (name === null)
    throw new MusterError(
      'usage',
      `Name the nodes to remove, as in ${cluster.name}/${nodes.at(-1)?.name ?? 'NODE'}. \`muster destroy ${cluster.name}\` removes all.`,
    );
  if (numbers)
    return pools.includes(name) && !nodes.some((node) => node.pool === name && numbers.includes(node.number));
  if (pools.includes(name) || nodes.some((node) => isMeant(node, name) || node.groups?.includes(name))) return false;
  const renamed = nodes.find((node) => placeOf(node) === name);
  if (renamed)
    throw new MusterError(
      'usage',
      `${formatTarget(target)} is now named ${renamed.name}. Remove it with \`muster rm ${cluster.name}/${renamed.name}\`.`,
    );
  return (
    pools.some((pool) => numberIn(pool, name) !== null) ||
    (network.kind === 'own' && overlap(`${name}/32`, network.cidr)) ||
    inventory.machines.some(
      (machine) =>
        machine.clusterId === cluster.id &&
        machine.state === 'gone' &&
        isMeant({ ...machine, name: nameOf(machine) }, name),
    ) ||
    wasRemoved(name)
  );
}
