import { MusterError } from '../../../base/errors.ts';
import { plural } from '../../../base/wording.ts';
import { type Facts, requireNetwork } from '../../../engine/plan/facts.ts';
import { gatewayPool } from '../../../model/gateway.ts';
import { hubSettings } from '../../../model/link.ts';
import { formatNodes, placeOf } from '../../../model/names.ts';
import { type Node, nodesOf } from '../../../model/node.ts';
import type { Change, Draft, Step } from '../../../model/plan.ts';
import { selectOwn, type Target } from '../../../model/target.ts';
import { nodesToMove } from '../placement/moves.ts';
import { removeSteps } from './pool.ts';

/** Each batch is removed and launched again before the next is touched. */
export function planRebuild(facts: Facts, targets: readonly Target[], batchSize: number): Draft {
  const { cluster } = facts;
  const nodes = nodesOf(cluster, facts.inventory.machines);
  const chosen = selectOwn(cluster, targets, nodes);
  if (chosen.length > 0) requireNetwork(facts);
  const unsettled = chosen.filter(
    ({ state, id, privateIp }) => id !== null && privateIp === null && state === 'pending',
  );
  if (unsettled.length > 0)
    throw new MusterError(
      'refused',
      `${cluster.name}: ${formatNodes(unsettled)} has no address yet to keep. Try again once it has started.`,
    );

  const moving = new Set(nodesToMove(facts, nodes, chosen, batchSize));
  const stages: Step[][] = [];
  const changes: Change[] = [];
  for (const { name: pool, image } of cluster.template.pools) {
    const members = chosen.filter((node) => node.pool === pool);
    for (let start = 0; start < members.length; start += batchSize) {
      const batch = members.slice(start, start + batchSize);
      const numbers = batch.map(({ number }) => number);
      stages.push(removeSteps(pool, batch), [{ kind: 'launch', pool, numbers, required: null }]);
    }
    if (members.length === 0) continue;
    const edits = [...new Set(members.flatMap(({ outdated }) => outdated))];
    const pace = members.length > batchSize ? `, ${batchSize} at a time` : '';
    const keeps = describeAddresses(
      members,
      members.filter((node) => moving.has(node)),
    );
    const text = `REPLACE ${formatNodes(members)} with ${image}, ${keeps}${edits.length > 0 ? `, taking the new ${edits.join(' and ')}` : ''}${pace}`;
    changes.push({ effect: 'change', subject: pool, text });
  }
  const notes = [
    "A rebuilt node's root disk is deleted, and it ends up running.",
    ...(chosen.some(({ publicIp, pool }) => publicIp !== null && !(pool === gatewayPool && hubSettings(cluster)))
      ? ['Its public address changes.']
      : []),
    ...(stages.length > 2 ? ['The first failure stops the rest.'] : []),
  ];
  // In the record, so that whichever command next gives the node a machine keeps the address.
  const places = new Map(chosen.filter((node) => !moving.has(node)).map((node) => [placeOf(node), node]));
  const zoned = new Set(cluster.template.pools.flatMap(({ name, zone }) => (zone === null ? [] : name)));
  const wanted = cluster.wanted.map((node) => {
    const { privateIp: lastIp, zone: lastZone } = places.get(placeOf(node)) ?? {};
    return lastIp ? { ...node, lastIp, ...(lastZone && !zoned.has(node.pool) && { lastZone }) } : node;
  });
  return {
    cluster: { ...cluster, wanted },
    stages,
    changes,
    notes: chosen.length > 0 ? notes : [],
    result:
      chosen.length > 0
        ? `${cluster.name}: ${plural(chosen.length, 'node')} rebuilt (${formatNodes(chosen)}).`
        : `${cluster.name} has no nodes there to rebuild.`,
    scope: { pools: [], nodes: chosen.map(({ name }) => name) },
    ordered: true,
  };
}

function describeAddresses(members: readonly Node[], moving: readonly Node[]): string {
  if (moving.length === members.length) return `at ${members.length === 1 ? 'a new address' : 'new addresses'}`;
  if (moving.length > 0) return `at the same addresses but for ${formatNodes(moving)}`;
  return members.length === 1 && members[0]?.privateIp ? `at ${members[0].privateIp}` : 'at the same addresses';
}
