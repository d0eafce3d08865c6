import { clusterAtHand, poolsToScale, subjectsOf } from './actions.ts';
import { selected } from './rows.ts';
import type { State } from './state.ts';
import { clustersOf } from './tree.ts';

/** When a key applies, and what to tell someone who presses it when it does not. */
export type Need = [test: (state: State) => boolean, advice: string];

export function isBlank({ setup, tree }: State): boolean {
  return setup?.configFile === null && tree.length === 0;
}

export const inFleet: Need = [
  (state) => state.view !== 'operations' && clustersOf(state.tree).length > 0,
  'This key works only in the list of clusters.',
];
export const aSelection: Need = [
  (state) => state.view !== 'operations' && selected(state) !== undefined,
  'Select something first.',
];
export const someNodes: Need = [(state) => subjectsOf(state).length > 0, 'Select a cluster, a pool or a node first.'];
export const aVolume: Need = [
  (state) => aSelection[0](state) && selected(state)?.kind === 'volume',
  'Select a volume first.',
];
export const aNode: Need = [
  (state) => aSelection[0](state) && selected(state)?.kind !== 'cloud' && !aVolume[0](state),
  someNodes[1],
];
export const aPool: Need = [(state) => poolsToScale(state).length > 0, 'Select a pool, or one of its nodes, first.'];
export const aCluster: Need = [(state) => clusterAtHand(state) !== undefined, 'Select one cluster first.'];
export const aLease: Need = [
  (state) => {
    const at = clusterAtHand(state);
    return clustersOf(state.tree).some(({ cluster, summary }) => cluster === at && summary.lease);
  },
  'Select a cluster that has a lease first. `:power on CLUSTER --for 2h` gives it one.',
];
export const noConfig: Need = [isBlank, 'This key works only when there is no config.'];
