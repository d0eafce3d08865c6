import type { Cluster } from '../model/cluster.ts';
import { MusterError } from '../model/errors.ts';
import { adviceOnFailed } from '../model/failed-nodes.ts';
import { formatNodes, nodeName, refOf } from '../model/names.ts';
import { type Node, nodesOf, type NodeState } from '../model/node.ts';
import type { Change, Draft } from '../model/plan.ts';
import { select, type Target } from '../model/target.ts';
import { plural } from '../model/wording.ts';
import type { PowerAction } from '../providers/contract.ts';
import { definitionOf } from '../providers/registry.ts';
import type { Facts } from './facts.ts';

const actions: Record<PowerAction, { verb: string; done: string; settled: NodeState[]; unable: NodeState[] }> = {
  on: { verb: 'power on', done: 'on', settled: ['running'], unable: ['missing', 'deleting'] },
  // A missing node is not taken for one that is off until the runner has looked: it may have just been launched.
  off: { verb: 'power off', done: 'off', settled: ['stopped', 'deleting'], unable: [] },
  reboot: {
    verb: 'reboot',
    done: 'rebooted',
    settled: [],
    unable: ['missing', 'failed', 'deleting', 'stopped', 'stopping'],
  },
};

export function planPower({ cluster, inventory }: Facts, action: PowerAction, targets: readonly Target[]): Draft {
  const { verb, done, settled, unable } = actions[action];
  const nodes = nodesOf(cluster, inventory.machines);
  const pools = cluster.template.pools.map((pool) => pool.name);
  const selected = new Set(targets.flatMap((target) => select(target, pools, nodes)));
  const chosen = nodes.filter((node) => selected.has(node));
  const isSettled = (node: Node): boolean => settled.includes(node.state) && !node.stillBilled;
  const already = chosen.filter(isSettled);
  // Those that cannot obey stay in the step, which then reports them as failures.
  const due = chosen.filter((node) => !isSettled(node));

  if (due.length > 0 && already.length === 0 && due.every((node) => unable.includes(node.state))) {
    const states = [...new Set(due.map((node) => node.state))].join(' or ');
    const fix =
      states === 'stopped'
        ? 'Power on instead.'
        : cluster.stack
          ? `See \`muster stack show ${cluster.name}\`.`
          : states === 'failed'
            ? adviceOnFailed(cluster.name, due)
            : `\`muster up ${cluster.name}\` replaces what is missing.`;
    throw new MusterError('refused', `${cluster.name}: cannot ${verb} ${formatNodes(due)}: ${states}. ${fix}`);
  }
  const names = new Set(nodes.map(({ pool, number }) => nodeName(pool, number)));
  const holes = targets
    .flatMap(({ name, numbers }) => (numbers ?? []).map((number) => ({ pool: name ?? '', number })))
    .filter(({ pool, number }) => !names.has(nodeName(pool, number)));

  const changes: Change[] = [];
  const say = (effect: Change['effect'], subjects: Node[], text: (names: string) => string): void => {
    for (const pool of new Set(subjects.map((node) => node.pool))) {
      changes.push({ effect, subject: pool, text: text(formatNodes(subjects.filter((node) => node.pool === pool))) });
    }
  };
  say(
    'change',
    due.filter((node) => !unable.includes(node.state)),
    (names) => `${verb} ${names}`,
  );
  for (const state of unable)
    say(
      'keep',
      due.filter((node) => node.state === state),
      (names) => `cannot ${verb} ${names}: ${state}`,
    );
  say('keep', already, (names) => `already ${done}: ${names}`);

  const missing = chosen.filter((node) => node.state === 'missing');
  const present = chosen.length - missing.length;
  const count = `${plural(present, 'node')} ${present === 1 ? 'is' : 'are'}`;
  return {
    cluster,
    stages:
      due.length > 0 ? [[{ kind: 'power', action, nodes: due.map((node) => ({ ...refOf(node), id: node.id })) }]] : [],
    changes,
    notes: [
      ...(holes.length > 0 ? [`${cluster.name} has no ${formatNodes(holes)}.`] : []),
      ...(action === 'off' && due.length > 0 ? notesOnOff(cluster, due) : []),
    ],
    result:
      chosen.length === 0
        ? `${cluster.name} has no nodes there to ${verb}.`
        : `${cluster.name}: ${count} ${due.length > 0 ? '' : 'already '}${done}${missing.length > 0 ? `, besides ${formatNodes(missing)}, which was missing` : ''}.`,
    scope: { pools: [], nodes: chosen.map((node) => node.name) },
  };
}

function notesOnOff({ cloud, template }: Cluster, nodes: readonly Node[]): string[] {
  const pools = template.pools.filter(({ name }) => nodes.some(({ pool }) => pool === name));
  const notes = definitionOf(cloud.provider).notesOnPowerOff?.(cloud, pools);
  return notes ?? ['Disks and the network are kept, and still billed.'];
}
