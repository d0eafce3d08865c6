import { canResume } from '@muster/core';
import {
  adoptionNeeded,
  askCount,
  clusterAtHand,
  onTargets,
  begin,
  askAddition,
  selectedTarget,
  updateCluster,
  planSteps,
  poolsToScale,
  selectedOperation,
  step,
  subjectsOf,
  toggleMark,
} from './actions.ts';
import { pageOf } from './layout.ts';
import { moveBy, moveLeft, moveRight, setFilter, setFolded, switchView } from './moves.ts';
import { openPrompt } from './prompt.ts';
import { selected } from './rows.ts';
import { notify, runLine, sortOrders, type State, withEffect } from './state.ts';
import { clustersOf, isBranch } from './tree.ts';

export interface Binding {
  /** The first is the one that the footer shows. */
  keys: string[];
  help: string;
  /** `--readonly` removes all that is not `none`. */
  danger: 'none' | 'change' | 'destroy';
  /** Its word in the footer, where keys with the same word share it. Without one it is only in the help. */
  hint?: string;
  /** When it applies, and what to tell someone who presses it when it does not. */
  needs?: [test: (state: State) => boolean, advice: string];
  run: (state: State) => State;
}

type Need = NonNullable<Binding['needs']>;

export function isBlank({ setup, tree }: State): boolean {
  return setup?.configFile === null && tree.length === 0;
}

const inFleet: Need = [
  (state) => state.view !== 'operations' && clustersOf(state.tree).length > 0,
  'This works among the clusters.',
];
const aSelection: Need = [
  (state) => state.view !== 'operations' && selected(state) !== undefined,
  'Select something first.',
];
const someNodes: Need = [(state) => subjectsOf(state).length > 0, 'Select a cluster, a pool or a node first.'];
const aVolume: Need = [(state) => aSelection[0](state) && selected(state)?.kind === 'volume', 'Select a volume first.'];
const aNode: Need = [
  (state) => aSelection[0](state) && selected(state)?.kind !== 'cloud' && !aVolume[0](state),
  someNodes[1],
];
const aPool: Need = [(state) => poolsToScale(state).length > 0, 'Select a pool, or one of its nodes, first.'];
const aCluster: Need = [(state) => clusterAtHand(state) !== undefined, 'Select one cluster first.'];
const noConfig: Need = [isBlank, 'This is for when there is no config.'];

function onOperation(command: string): Binding['run'] {
  return (state) => runLine(state, `${command} ${selectedOperation(state)?.id}`);
}

function toggleView(view: State['view']): Binding['run'] {
  return (state) => switchView(state, state.view !== view ? view : view === 'operations' ? state.behind : 'tree');
}

function open(state: State): State {
  if (state.steps) return planSteps(state);
  if (selectedOperation(state)) return onOperation('logs')(state);
  const item = state.view === 'operations' ? undefined : selected(state);
  if (!item) return state;
  if (!isBranch(item)) return { ...state, overlay: { kind: 'details', scroll: 0 } };
  // A filter shows no folds.
  return state.filter === '' ? setFolded(state, item.key, !state.folded.has(item.key)) : moveRight(state);
}

/** Undoes one thing, the most fleeting first. */
function back(state: State): State {
  if (state.steps) return { ...state, steps: null };
  if (state.view === 'operations') return switchView(state, state.behind);
  if (state.marks.size > 0) return { ...state, marks: new Set() };
  if (state.filter !== '') return setFilter(state, '');
  return switchView({ ...state, notice: null }, 'tree');
}

function nextSort(state: State): State {
  const sort = sortOrders[(sortOrders.indexOf(state.sort) + 1) % sortOrders.length] ?? 'name';
  return notify({ ...state, sort }, `Nodes are sorted by ${sort}.`);
}

/** Every key of the dashboard. The footer, the help screen and the manual are drawn from it. */
export const bindings: Binding[] = [
  {
    keys: ['D'],
    hint: 'demo',
    help: 'Try the demo',
    danger: 'none',
    needs: noConfig,
    run: (state) => withEffect(state, { type: 'openDemo' }),
  },
  {
    keys: ['i'],
    hint: 'init',
    help: 'Write a starter config',
    danger: 'change',
    needs: noConfig,
    run: (state) => runLine(state, 'init'),
  },

  {
    keys: ['u'],
    hint: 'on',
    help: 'Power on',
    danger: 'change',
    needs: someNodes,
    run: (state) => onTargets(state, 'power on'),
  },
  {
    keys: ['p'],
    hint: 'off',
    help: 'Power off',
    danger: 'change',
    needs: someNodes,
    run: (state) => onTargets(state, 'power off'),
  },
  {
    keys: ['r'],
    hint: 'reboot',
    help: 'Reboot',
    danger: 'change',
    needs: someNodes,
    run: (state) => onTargets(state, 'power reboot'),
  },
  {
    keys: ['+', '='],
    hint: 'scale',
    help: 'Add a node; presses add up',
    danger: 'change',
    needs: aPool,
    run: (state) => step(state, 1),
  },
  {
    keys: ['-'],
    hint: 'scale',
    help: 'Drop a node; presses add up',
    danger: 'change',
    needs: aPool,
    run: (state) => step(state, -1),
  },
  { keys: ['s'], hint: 'scale', help: 'Scale to a typed count', danger: 'change', needs: aPool, run: askCount },
  { keys: ['a'], help: 'Add one node, by name', danger: 'change', needs: aPool, run: askAddition },
  {
    keys: ['x'],
    help: 'Remove these nodes',
    danger: 'destroy',
    needs: someNodes,
    run: (state) => onTargets(state, 'rm'),
  },
  {
    keys: ['b'],
    help: 'Rebuild these nodes',
    danger: 'destroy',
    needs: someNodes,
    run: (state) => onTargets(state, 'rebuild'),
  },
  {
    keys: ['e'],
    help: 'Edit size, name or tags',
    danger: 'change',
    needs: aNode,
    run: (state) => begin(state, `set ${selectedTarget(state)} --`),
  },
  {
    keys: ['V'],
    hint: 'volume',
    help: 'Grow or move the volume',
    danger: 'change',
    needs: aVolume,
    run: (state) => begin(state, `volume set ${selectedTarget(state)} --`),
  },
  { keys: ['U'], help: 'Update to the template', danger: 'change', needs: aCluster, run: updateCluster },
  {
    keys: ['c'],
    hint: 'cancel',
    help: 'Cancel the operation',
    danger: 'change',
    needs: [
      (state) => selectedOperation(state)?.state === 'running',
      'Select a running operation first. They are under m.',
    ],
    run: onOperation('cancel'),
  },
  {
    keys: ['r', 'R'],
    hint: 'resume',
    help: 'Resume the operation',
    danger: 'change',
    needs: [
      (state) => [selectedOperation(state)].some((operation) => operation && canResume(operation)),
      'Select an operation that did not finish first. They are under m.',
    ],
    run: onOperation('resume'),
  },
  {
    keys: ['d'],
    hint: 'details',
    help: 'Show details',
    danger: 'none',
    needs: aSelection,
    run: (state) => ({ ...state, overlay: { kind: 'details', scroll: 0 } }),
  },
  {
    keys: ['m'],
    hint: 'ops',
    help: 'Operations, or back',
    danger: 'none',
    run: toggleView('operations'),
  },
  {
    keys: ['v'],
    hint: 'map',
    help: 'The map, or back',
    danger: 'none',
    needs: [(state) => clustersOf(state.tree).length > 0, 'There is nothing to map yet.'],
    run: toggleView('map'),
  },
  {
    keys: ['/'],
    hint: 'filter',
    help: 'Filter: name, state or IP',
    danger: 'none',
    needs: inFleet,
    run: (state) => openPrompt(state, { kind: 'filter' }),
  },
  {
    keys: ['n'],
    hint: 'new',
    help: 'New cluster from a template',
    danger: 'change',
    needs: [(state) => (state.setup?.templates.length ?? 0) > 0, 'The config has no template to start.'],
    run: (state) => ({ ...state, overlay: { kind: 'templates', index: 0 } }),
  },
  {
    keys: ['ctrl-d'],
    hint: 'destroy',
    help: 'Destroy the cluster',
    danger: 'destroy',
    needs: aCluster,
    run: (state) => runLine(state, `destroy ${clusterAtHand(state)}`),
  },
  {
    keys: ['space'],
    hint: 'mark',
    help: 'Mark, to act on several',
    danger: 'none',
    needs: aNode,
    run: toggleMark,
  },
  {
    keys: ['o'],
    hint: 'sort',
    help: 'Sort the nodes another way',
    danger: 'none',
    needs: inFleet,
    run: nextSort,
  },
  {
    keys: ['E'],
    hint: 'shell',
    help: 'Open a shell there',
    danger: 'change',
    needs: aNode,
    run: (state) => runLine(state, `ssh ${selectedTarget(state)}`),
  },
  {
    keys: [':'],
    hint: 'command',
    help: 'Any command; Tab completes',
    danger: 'none',
    run: (state) => openPrompt(state, { kind: 'command' }),
  },

  { keys: ['j', 'down'], help: 'Move down', danger: 'none', run: (state) => moveBy(state, 1) },
  { keys: ['k', 'up'], help: 'Move up', danger: 'none', run: (state) => moveBy(state, -1) },
  { keys: ['h', 'left'], help: 'Fold, or go to the parent', danger: 'none', needs: inFleet, run: moveLeft },
  { keys: ['l', 'right'], help: 'Unfold, or go inside', danger: 'none', needs: inFleet, run: moveRight },
  { keys: ['g', 'home'], help: 'Go to the top', danger: 'none', run: (state) => moveBy(state, -Infinity) },
  { keys: ['G', 'end'], help: 'Go to the bottom', danger: 'none', run: (state) => moveBy(state, Infinity) },
  { keys: ['pgdn', 'ctrl-f'], help: 'Move a page down', danger: 'none', run: (state) => moveBy(state, pageOf(state)) },
  { keys: ['pgup', 'ctrl-b'], help: 'Move a page up', danger: 'none', run: (state) => moveBy(state, -pageOf(state)) },
  { keys: ['enter'], help: 'Fold; open a node or a log', danger: 'none', run: open },
  { keys: ['esc'], help: 'Back; clear marks or filter', danger: 'none', run: back },
  { keys: ['ctrl-l'], help: 'Redraw', danger: 'none', run: (state) => withEffect(state, { type: 'repaint' }) },
  { keys: ['ctrl-z'], help: 'Suspend', danger: 'none', run: (state) => withEffect(state, { type: 'suspend' }) },
  {
    keys: ['?'],
    hint: 'help',
    help: 'Show the keys',
    danger: 'none',
    run: (state) => ({ ...state, overlay: { kind: 'help', scroll: 0 } }),
  },
  {
    keys: ['q', 'ctrl-c'],
    hint: 'quit',
    help: 'Quit; operations go on',
    danger: 'none',
    run: (state) => withEffect(state, { type: 'quit' }),
  },
];

export function offered(state: State): Binding[] {
  return bindings.filter(({ danger }) => danger === 'none' || !state.readonly);
}

export function applies(binding: Binding, state: State): boolean {
  return binding.needs?.[0](state) ?? true;
}

export function pressInView(state: State, key: string): State {
  const bound = ({ keys }: Binding): boolean => keys.includes(key === ' ' ? 'space' : key);
  const candidates = offered(state).filter(bound);
  const binding = candidates.find((candidate) => applies(candidate, state));
  const onSubjects = [someNodes, aPool, aCluster].some((need) => need === binding?.needs);
  const subjects = binding?.needs === aNode ? { ...state, marks: new Set<string>() } : onSubjects && state;
  const adoption = subjects ? adoptionNeeded(subjects) : null;
  if (adoption) return notify(state, `Adopt it first: ${adoption.replace('muster ', ':')}`, 'bad');
  if (binding) return withoutStaleSteps(state, binding.run(state));
  const advice = candidates.at(state.view === 'operations' ? -1 : 0)?.needs?.[1];
  if (advice) return notify(state, advice);
  return bindings.some(bound) ? notify(state, 'This dashboard is read-only.') : state;
}

/** Turning to something else drops the steps, or they would take the + and - that are typed there. */
function withoutStaleSteps(before: State, after: State): State {
  const turned = after.overlay !== before.overlay || after.view !== before.view;
  return turned && after.steps === before.steps ? { ...after, steps: null } : after;
}
