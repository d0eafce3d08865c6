import { listed, plural } from '../../base/wording.ts';
import type { Cluster } from '../../model/cluster.ts';
import { drainOf, schedulerNames } from '../../model/drain.ts';
import { formatNodes } from '../../model/names.ts';
import type { Node } from '../../model/node.ts';
import type { Drain } from '../../model/setup.ts';
import type { SchedulerNode } from '../../schedulers/contract.ts';

export interface MembershipSummary {
  /** The scheduler's nodes, in a sentence. */
  list: string;
  /** How they differ from the cloud's, if they do. */
  warning: string | null;
}

export function describeMembership(
  cluster: Cluster,
  { kind }: Drain,
  members: readonly SchedulerNode[],
  nodes: readonly Node[],
): MembershipSummary {
  const scheduler = schedulerNames[kind];
  const known = new Set(members.map(({ node }) => node));
  const served = nodes.filter(
    (node) => node.id !== null && (known.has(node.name) || drainOf(cluster, node.pool)?.kind === kind),
  );
  const byName = new Map(served.map((node) => [node.name, node]));
  const spell = (group: readonly SchedulerNode[]): string =>
    [
      formatNodes(group.flatMap(({ name, node }) => (name === node ? (byName.get(name) ?? []) : []))),
      listed(group.filter(({ name, node }) => name !== node || !byName.has(name)).map(({ name }) => name)),
    ]
      .filter(Boolean)
      .join(', ');

  const states = (['busy', 'idle', 'down'] as const).flatMap((state) => {
    const group = members.filter((member) => member.state === state);
    const word = state === 'down' && kind === 'kubernetes' ? 'not Ready' : state;
    return group.length > 0 ? [`${spell(group)} ${word}`] : [];
  });
  const extra = members.filter(({ node }) => !byName.has(node ?? ''));
  const unknown = served.filter(({ name }) => !known.has(name));
  const differences = [
    ...(extra.length > 0 ? [`only ${scheduler} has ${spell(extra)}`] : []),
    ...(unknown.length > 0 ? [`only the cloud has ${formatNodes(unknown)}`] : []),
  ];
  const count = `${scheduler} has ${plural(members.length, 'node')}`;
  return {
    list: states.length > 0 ? `${count}: ${states.join('; ')}.` : `${count}.`,
    warning: differences.length > 0 ? `${count}, and the cloud ${served.length}: ${differences.join(', and ')}.` : null,
  };
}
