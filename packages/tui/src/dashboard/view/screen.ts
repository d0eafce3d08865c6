import { layoutOf } from '../state/layout.ts';
import type { Overflow, State } from '../state/state.ts';
import { clustersOf } from '../state/tree.ts';
import { beside, fit, over, pane, textWidth, wrap } from './canvas.ts';
import { detailsOf } from './details.ts';
import { dialogOf } from './dialog.ts';
import { footer, statusLine } from './footer.ts';
import { header } from './header.ts';
import { mapPane } from './map.ts';
import { operationsPane, operationsSide, stripRow } from './operations.ts';
import { paintRow, piece, type Row } from './theme.ts';
import { treePane } from './tree.ts';
import { welcomePane } from './welcome.ts';

const least = { columns: 40, rows: 12 };

/** The whole screen: as many lines as the terminal has, and none wider than it. */
export function drawScreen(state: State): string[] {
  const { columns, rows } = state.size;
  const tooSmall = columns < least.columns || rows < least.rows;
  const screen = tooSmall
    ? wrap([piece(`The dashboard needs ${least.columns}x${least.rows} or more.`)], columns)
    : compose(state);
  return Array.from({ length: rows }, (_, index) => paintRow(fit(screen[index] ?? [], columns), state.look, textWidth));
}

export function overflowOf(state: State): Overflow {
  return dialogOf(state)?.overflow ?? { below: 0, right: 0 };
}

function compose(state: State): Row[] {
  const { columns } = state.size;
  const { side, height, strip, faults } = layoutOf(state);
  const panes = side > 0 ? beside(mainPane(state), sidePanes(state, side, height)) : mainPane(state);
  const dialog = dialogOf(state);
  const more = state.faults.length > faults ? `(${state.faults.length} problems; :check lists them) ` : '';
  return [
    header(state),
    ...state.faults
      .slice(0, faults)
      .map(({ message }, index) => [piece(` ! ${index === 0 ? more : ''}${message}`, 'bad')]),
    ...(dialog ? over(panes, dialog.rows, columns) : panes),
    ...strip.map((operation) => stripRow(operation, state.now, columns)),
    statusLine(state),
    footer(state),
  ];
}

function mainPane(state: State): Row[] {
  if (state.view === 'operations') return operationsPane(state);
  if (clustersOf(state.tree).length === 0) return welcomePane(state);
  return state.view === 'map' ? mapPane(state) : treePane(state);
}

function sidePanes(state: State, width: number, height: number): Row[] {
  const upper = Math.min(24, Math.floor(height / 2));
  const details = detailsOf(state).flatMap((row) => wrap(row, width - 4));
  return [
    ...pane({ width, height: upper, title: [piece('Details', 'strong')] }, details),
    ...operationsSide(state, width, height - upper),
  ];
}
