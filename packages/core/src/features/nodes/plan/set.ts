import { MusterError } from '../../../base/errors.ts';
import { addTo } from '../../../base/grouping.ts';
import type { Facts } from '../../../engine/plan/facts.ts';
import type { TagEdits } from '../../../model/cluster.ts';
import { formatNodes, nodeName, numberIn, refOf } from '../../../model/names.ts';
import { describeSize, type Node, nodesOf } from '../../../model/node.ts';
import type { Change, Draft, Step, StepOf } from '../../../model/plan.ts';
import { requireFreeName } from './add.ts';

export interface Edit {
  nodes: (Node & { id: string })[];
  /** `types` holds the cloud's type for it in each pool. */
  resize?: { size: string; types: ReadonlyMap<string, string>; force: boolean } | undefined;
  name?: string | undefined;
  tags: TagEdits;
  /** What each machine has now, by its id. */
  currentTags: ReadonlyMap<string, Record<string, string>>;
}

interface Part {
  stages: Step[][];
  changes: Change[];
}

export function planSet(facts: Facts, edit: Edit): Draft {
  const { cluster } = facts;
  const { nodes, tags, currentTags } = edit;
  const parts = [retag(nodes, currentTags, () => tags, true), resize(cluster.name, edit), rename(facts, edit)];
  const stages = parts.flatMap((part) => part.stages);
  const restarts = stages.flat().some((step) => step.kind === 'resize' && step.nodes.some(({ running }) => running));
  const subject = `${cluster.name}: ${edit.name ?? formatNodes(nodes)}`;
  return {
    cluster,
    stages,
    changes: parts.flatMap((part) => part.changes),
    notes: restarts
      ? ['A running node is stopped, changed and started again. If that fails, it comes back as it was.']
      : [],
    result: `${subject} ${nodes.length === 1 ? 'is' : 'are'} ${stages.length > 0 ? 'changed' : 'already as requested'}.`,
    scope: { pools: [], nodes: nodes.map(({ name }) => name) },
  };
}

/** With `own`, the tags are remembered as each node's, and not as its pool's. */
export function retag(
  nodes: Edit['nodes'],
  current: Edit['currentTags'],
  editsOf: (node: Node) => TagEdits,
  own: boolean,
): Part {
  const due: StepOf<'relabel'>['nodes'] = [];
  const lines = new Map<string, Node[]>();
  for (const node of nodes) {
    const before = new Map(Object.entries(current.get(node.id) ?? {}));
    const edits = Object.entries(editsOf(node)).filter(([key, value]) => (before.get(key) ?? null) !== value);
    if (edits.length > 0) due.push({ ...refOf(node), id: node.id, tags: Object.fromEntries(edits) });
    for (const [key, value] of edits) {
      const line = `tag ${key}: ${before.get(key) ?? '(none)'} -> ${value ?? '(none)'}`;
      addTo(lines, line, node);
    }
  }
  return {
    stages: due.length > 0 ? [[{ kind: 'relabel', nodes: due, own }]] : [],
    changes: [...lines].map(([text, members]) => ({ effect: 'change', subject: formatNodes(members), text })),
  };
}

function resize(cluster: string, { nodes, resize: wish }: Edit): Part {
  const due = nodes.flatMap((node) => {
    const type = wish?.types.get(node.pool);
    return type === undefined || type === node.type ? [] : [{ node, type }];
  });
  if (!wish || due.length === 0) return { stages: [], changes: [] };
  const unfit = due.map(({ node }) => node).filter(({ state }) => state !== 'running' && state !== 'stopped');
  if (unfit.length > 0)
    throw new MusterError(
      'refused',
      `${cluster}: ${formatNodes(unfit)} is ${unfit[0]?.state}. Only a running or stopped node can take a new size.`,
    );
  const running = due.map(({ node }) => node).filter(({ state }) => state === 'running');
  if (running.length > 0 && !wish.force) {
    throw new MusterError(
      'usage',
      `${cluster}: ${formatNodes(running)} must be stopped to take a new size. Add --force to have that done, or power ${running.length === 1 ? 'it' : 'them'} off first.`,
    );
  }
  const lines = new Map<string, Node[]>();
  for (const { node, type } of due) {
    const line = `size: ${describeSize(node.size, node.type)} -> ${describeSize(wish.size, type)}`;
    addTo(lines, line, node);
  }
  const subjects = due.map(({ node, type }) => ({
    ...refOf(node),
    id: node.id,
    from: node.type ?? '',
    to: type,
    running: node.state === 'running',
  }));
  return {
    stages: [[{ kind: 'resize', size: wish.size, nodes: subjects }]],
    changes: [...lines].map(([text, members]) => ({ effect: 'change', subject: formatNodes(members), text })),
  };
}

function rename({ cluster, inventory }: Facts, { nodes, name }: Edit): Part {
  const [node, other] = nodes;
  if (name !== undefined && other)
    throw new MusterError('usage', `--name is for one node, and this means ${formatNodes(nodes)}. Name one of them.`);
  if (name === undefined || !node || name === node.name) return { stages: [], changes: [] };
  const numbered = nodeName(node.pool, node.number);
  if (name !== numbered && numberIn(node.pool, name) !== null)
    throw new MusterError(
      'usage',
      `${name} is reserved for another node of ${node.pool}. Choose ${numbered}, or a name that is not the pool's name plus a number.`,
    );
  if (cluster.template.access?.sshTo === node.name)
    throw new MusterError(
      'usage',
      `${cluster.name} is reached through ${node.name}, which its ssh_to names. Put the pool ${node.pool} there first, and run \`muster up ${cluster.name} --update\`.`,
    );
  const others = nodesOf(cluster, inventory.machines).filter(({ id }) => id !== node.id);
  requireFreeName(cluster, others, name, node.pool);
  return {
    stages: [[{ kind: 'rename', nodes: [{ ...refOf(node), id: node.id }], name }]],
    changes: [{ effect: 'change', subject: node.name, text: `name: ${node.name} -> ${name}` }],
  };
}
