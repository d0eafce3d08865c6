import { canResume } from '@muster/core';
import {
  askAddition,
  askCount,
  begin,
  clusterAtHand,
  destroyCluster,
  onTargets,
  selectedOperation,
  selectedTarget,
  step,
  toggleMark,
  updateCluster,
} from './actions.ts';
import { back, nextSort, onOperation, open, toggleView } from './browse.ts';
import { pageOf } from './layout.ts';
import { moveBy, moveLeft, moveRight } from './moves.ts';
import {
  aCluster,
  aLease,
  aNode,
  aPool,
  aSelection,
  aVolume,
  inFleet,
  type Need,
  noConfig,
  someNodes,
} from './needs.ts';
import { openPrompt } from './prompt.ts';
import { run, type State, withEffect } from './state.ts';
import { clustersOf } from './tree.ts';

export interface Binding {
  /** The first is the one that the footer shows. */
  keys: string[];
  help: string;
  /** `--readonly` removes all that is not `none`. */
  danger: 'none' | 'change' | 'destroy';
  /** Its word in the footer, where keys with the same word share it. Without one it is only in the help. */
  hint?: string;
  needs?: Need;
  run: (state: State) => State;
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
    run: (state) => run(state, { command: 'init' }),
  },

  {
    keys: ['u'],
    hint: 'on',
    help: 'Power on',
    danger: 'change',
    needs: someNodes,
    run: (state) => onTargets(state, (targets) => ({ command: 'power', action: 'on', targets })),
  },
  {
    keys: ['p'],
    hint: 'off',
    help: 'Power off',
    danger: 'change',
    needs: someNodes,
    run: (state) => onTargets(state, (targets) => ({ command: 'power', action: 'off', targets })),
  },
  {
    keys: ['r'],
    hint: 'reboot',
    help: 'Reboot',
    danger: 'change',
    needs: someNodes,
    run: (state) => onTargets(state, (targets) => ({ command: 'power', action: 'reboot', targets })),
  },
  {
    keys: ['+', '='],
    hint: 'scale',
    help: 'Add a node; repeat for more',
    danger: 'change',
    needs: aPool,
    run: (state) => step(state, 1),
  },
  {
    keys: ['-'],
    hint: 'scale',
    help: 'Drop a node; repeat for more',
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
    run: (state) => onTargets(state, (targets) => ({ command: 'rm', targets })),
  },
  {
    keys: ['b'],
    help: 'Rebuild these nodes',
    danger: 'destroy',
    needs: someNodes,
    run: (state) => onTargets(state, (targets) => ({ command: 'rebuild', targets })),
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
  {
    keys: ['t'],
    hint: 'extend',
    help: 'Extend the lease',
    danger: 'change',
    needs: aLease,
    run: (state) => begin(state, `extend ${clusterAtHand(state)} `),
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
    run: destroyCluster,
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
    run: (state) => run(state, { command: 'ssh', target: selectedTarget(state) }),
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
