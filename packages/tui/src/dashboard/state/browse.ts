import { planSteps, selectedOperation } from './actions.ts';
import { moveRight, setFilter, setFolded, switchView } from './moves.ts';
import { selected } from './rows.ts';
import { notify, run, sortOrders, type State } from './state.ts';
import { isBranch } from './tree.ts';

export function onOperation(command: 'cancel' | 'resume' | 'logs'): (state: State) => State {
  return (state) => {
    const operation = selectedOperation(state);
    return operation ? run(state, { command, operation: operation.id }) : state;
  };
}

export function toggleView(view: State['view']): (state: State) => State {
  return (state) => switchView(state, state.view !== view ? view : view === 'operations' ? state.behind : 'tree');
}

export function open(state: State): State {
  if (state.steps) return planSteps(state);
  if (selectedOperation(state)) return onOperation('logs')(state);
  const item = state.view === 'operations' ? undefined : selected(state);
  if (!item) return state;
  if (!isBranch(item)) return { ...state, overlay: { kind: 'details', scroll: 0 } };
  // A filter shows no folds.
  return state.filter === '' ? setFolded(state, item.key, !state.folded.has(item.key)) : moveRight(state);
}

/** Undoes one thing, the most fleeting first. */
export function back(state: State): State {
  if (state.steps) return { ...state, steps: null };
  if (state.view === 'operations') return switchView(state, state.behind);
  if (state.marks.size > 0) return { ...state, marks: new Set() };
  if (state.filter !== '') return setFilter(state, '');
  return switchView({ ...state, notice: null }, 'tree');
}

export function nextSort(state: State): State {
  const sort = sortOrders[(sortOrders.indexOf(state.sort) + 1) % sortOrders.length] ?? 'name';
  return notify({ ...state, sort }, `Nodes are sorted by ${sort}.`);
}
