import { plural } from '../../../base/wording.ts';
import { type Facts, requireNetwork } from '../../../engine/plan/facts.ts';
import { wantedIn } from '../../../model/cluster.ts';
import { nodeName } from '../../../model/names.ts';
import { nodesOf } from '../../../model/node.ts';
import type { Draft } from '../../../model/plan.ts';
import { applyCounts, type CountRequest } from './counts.ts';
import {
  describeMove,
  droppedAfter,
  launchSteps,
  movePool,
  noteFailed,
  noteStrays,
  removeSteps,
  wantedAfter,
} from './pool.ts';

/** Afterwards each pool asked for has its count. Missing nodes are replaced, and so are failed ones that hold no data. */
export function planScale(facts: Facts, requests: readonly CountRequest[]): Draft {
  const { cluster } = facts;
  const { name } = cluster;
  const nodes = nodesOf(cluster, facts.inventory.machines);
  const counts = applyCounts(name, cluster.template, (pool) => wantedIn(cluster, pool), requests);
  const taken = new Set(nodes.map(({ pool, number }) => nodeName(pool, number)));
  const moves = requests.map(({ pool }) => movePool(facts, pool, counts.get(pool) ?? 0, nodes, taken));

  const launches = moves.flatMap((move) => launchSteps(move, null));
  const removals = moves.flatMap((move) => removeSteps(move.pool, [...move.dropped, ...move.leftovers]));
  if (launches.length > 0) requireNetwork(facts);
  const steps = [...removals, ...launches];
  const sizes = moves.map(({ pool }) => plural(counts.get(pool) ?? 0, `${pool} node`)).join(' and ');
  const dropped = droppedAfter(
    cluster,
    moves.flatMap((move) => [...move.dropped, ...move.leftovers]),
    requests.map(({ pool }) => pool),
  );
  return {
    cluster: { ...cluster, wanted: wantedAfter(cluster, moves), dropped },
    stages: steps.length > 0 ? [steps] : [],
    changes: moves.flatMap((move) => describeMove(cluster, move)),
    notes: [...noteFailed(cluster, moves), ...noteStrays(moves.flatMap((move) => move.strangers))],
    result: `${name} ${steps.length > 0 ? 'now' : 'already'} has ${sizes}.`,
    scope: { pools: requests.map(({ pool }) => pool), nodes: [] },
  };
}
