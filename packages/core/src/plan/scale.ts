import { wantedIn } from '../model/cluster.ts';
import { MusterError } from '../model/errors.ts';
import type { Draft } from '../model/plan.ts';
import { nodesOf } from '../model/view.ts';
import { plural } from '../model/wording.ts';
import { applyCounts, type CountRequest } from './counts.ts';
import { type Facts, hasNetwork } from './facts.ts';
import { describeMove, launchSteps, movePool, noteStrays, removeSteps, wantedAfter } from './pool.ts';
import { noteRemains } from './remains.ts';

/** Afterwards each pool asked for has its count of working machines: the missing and the failed are replaced. */
export function planScale(facts: Facts, requests: readonly CountRequest[]): Draft {
  const { cluster } = facts;
  const { name } = cluster;
  const nodes = nodesOf(cluster, facts.inventory.machines);
  const counts = applyCounts(name, cluster.template, (pool) => wantedIn(cluster, pool), requests);
  const taken = new Set(nodes.map((node) => node.name));
  const moves = requests.map(({ pool }) =>
    movePool(cluster, pool, counts.get(pool) ?? 0, nodes, taken, facts.loads?.get(pool)),
  );

  const launches = moves.flatMap((move) => launchSteps(move, null));
  const removals = moves.flatMap((move) => removeSteps(move.pool, [...move.dropped, ...move.leftovers]));
  if (launches.length > 0 && !hasNetwork(facts)) {
    throw new MusterError(
      'usage',
      `${name} has no working network to start nodes in. Finish it first with \`muster up ${name}\`.`,
    );
  }
  const steps = [...removals, ...launches];
  const sizes = moves.map(({ pool }) => plural(counts.get(pool) ?? 0, `${pool} node`)).join(' and ');
  const dropped = [
    ...(cluster.dropped ?? []).filter((node) => !requests.some(({ pool }) => pool === node.pool)),
    ...removals.flatMap((step) => step.nodes),
  ];
  return {
    cluster: { ...cluster, wanted: wantedAfter(cluster, moves), dropped },
    stages: steps.length > 0 ? [steps] : [],
    changes: moves.flatMap((move) => describeMove(cluster, move)),
    notes: [
      ...(removals.some((step) => step.nodes.some((node) => node.id !== null))
        ? ["A removed node's disk is deleted with it."]
        : []),
      ...noteRemains(
        cluster,
        removals.flatMap((step) => step.nodes),
      ),
      ...noteStrays(moves.flatMap((move) => move.strangers)),
    ],
    result: `${name} ${steps.length > 0 ? 'now' : 'already'} has ${sizes}.`,
    scope: { pools: requests.map(({ pool }) => pool), nodes: [] },
  };
}
