import { MusterError } from '../../../base/errors.ts';
import { plural } from '../../../base/wording.ts';
import type { PowerAction } from '../../../cloud/contract.ts';
import { type Facts, requireNetwork } from '../../../engine/plan/facts.ts';
import {
  describePowerOff,
  notesOnPowerOff,
  powerOffSteps,
  subjectsOf,
  type ChooseStopMethod,
  stopMethodKeepingDisks,
  withVolumesAway,
} from '../../../engine/plan/stopping.ts';
import { adviceOnFailed } from '../../../model/failed-nodes.ts';
import { formatNodes, formatTargets, nodeName } from '../../../model/names.ts';
import { isOffWithoutMachine, type Node, nodesOf, type NodeState } from '../../../model/node.ts';
import { type Change, type Draft, relaunchSteps, type Step } from '../../../model/plan.ts';
import { select, type Target } from '../../../model/target.ts';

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

export function planPower(
  facts: Facts,
  action: PowerAction,
  targets: readonly Target[],
  methodOf: ChooseStopMethod = stopMethodKeepingDisks,
): Draft {
  const { cluster, inventory } = facts;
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
  if (action === 'off' && due.length > 0 && due.every((node) => methodOf(cluster, node) === 'none'))
    throw new MusterError(
      'refused',
      `${cluster.name}: cannot power off ${formatNodes(due)}: a spot machine cannot be stopped, and removing it erases its root disk. ` +
        `To stop paying for it, copy off what you need and remove it with \`muster rm ${formatTargets(cluster.name, due)}\`.`,
    );
  const returning = action === 'on' ? due.filter(isOffWithoutMachine) : [];
  if (returning.length > 0) requireNetwork(facts);
  const switched = returning.length > 0 ? due.filter((node) => !isOffWithoutMachine(node)) : due;
  const switches: Step[] = switched.length > 0 ? [{ kind: 'power', action, nodes: subjectsOf(switched) }] : [];
  const steps = action === 'off' ? powerOffSteps(cluster, due, methodOf) : [...switches, ...relaunchSteps(returning)];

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
  const able = switched.filter((node) => !unable.includes(node.state));
  if (action === 'off') changes.push(...describePowerOff(cluster, able, methodOf));
  else say('change', able, (names) => `${verb} ${names}`);
  say('add', returning, (names) => `power on ${names}, on new machines`);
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
    cluster: action === 'off' ? withVolumesAway(facts, due, methodOf) : cluster,
    stages: steps.length > 0 ? [steps] : [],
    ...(action !== 'reboot' && already.length > 0 && { alreadyPowered: { action, nodes: subjectsOf(already) } }),
    changes,
    notes: [
      ...(holes.length > 0 ? [`${cluster.name} has no ${formatNodes(holes)}.`] : []),
      ...(action === 'off' ? notesOnPowerOff(cluster, due, methodOf) : []),
    ],
    result:
      chosen.length === 0
        ? `${cluster.name} has no nodes there to ${verb}.`
        : `${cluster.name}: ${count} ${due.length > 0 ? '' : 'already '}${done}${missing.length > 0 ? `, besides ${formatNodes(missing)}, which was missing` : ''}.`,
    scope: { pools: [], nodes: chosen.map((node) => node.name) },
  };
}
