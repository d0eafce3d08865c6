import { columns } from '@muster/core';
import { layoutOf } from '../state/layout.ts';
import type { Overlay, State } from '../state/state.ts';
import { highlighted, keyHint, pane, widthOf, wrap } from './canvas.ts';
import { detailsOf } from './details.ts';
import { helpRows } from './help.ts';
import { piece, type Row, type Shade } from './theme.ts';

interface Content {
  title: string;
  rows: Row[];
  scroll: number;
  /** Stays in sight under the rows. */
  question?: Row;
  tone?: Shade;
}

export function templateRows({ setup }: State): Row[] {
  return columns(
    (setup?.templates ?? []).map(({ name, cloud, pools }) => [{ text: name, tone: 'strong' }, `on ${cloud}`, pools]),
  );
}

function contentOf(state: State, overlay: Overlay, width: number, height: number): Content | null {
  switch (overlay.kind) {
    case 'prompt':
    case 'waiting':
      return null;
    case 'help':
      return { title: 'Keys', rows: helpRows(state, width < 94 ? width : 88), scroll: overlay.scroll };
    case 'details':
      return { title: 'Details', rows: detailsOf(state), scroll: overlay.scroll };
    case 'text':
      return { title: overlay.title, rows: overlay.lines, scroll: overlay.scroll };
    case 'templates': {
      const rows = templateRows(state);
      const widest = Math.min(width, Math.max(46, ...rows.map(widthOf)));
      const shown = rows.map((row, index) => (index === overlay.index ? highlighted(row, widest) : row));
      return { title: 'New cluster from a template', rows: shown, scroll: Math.max(0, overlay.index - height + 1) };
    }
    case 'plan': {
      const { lines, scroll, name, typed } = overlay;
      if (name === null)
        return {
          title: 'Confirm',
          rows: lines,
          scroll,
          question: [piece('Go ahead?  ', 'strong'), ...keyHint('y', 'yes'), ...keyHint('n', 'no')],
        };
      const question = [
        piece('Type '),
        piece(name, 'strong'),
        piece(' to destroy it: '),
        piece(typed, typed === name ? 'bad' : 'plain'),
        { ...piece(' '), inverse: true },
      ];
      return { title: 'Destroy', rows: lines, scroll, question, tone: 'bad' };
    }
  }
}

// A long listing is wrapped once, not at each key.
const wrapped = new WeakMap<Row[], { width: number; rows: Row[]; widest: number }>();

/** The open dialog, if any, and how far its text runs past its frame. */
export function dialogOf(state: State): { rows: Row[]; mostScroll: number } | null {
  const most = { width: Math.min(state.size.columns - 4, 160), height: layoutOf(state).height - 2 };
  const content = state.overlay && contentOf(state, state.overlay, most.width, most.height);
  if (!content) return null;
  const { title, question, tone = 'accent' } = content;
  let text = wrapped.get(content.rows);
  if (text?.width !== most.width) {
    const rows = content.rows.flatMap((row) => wrap(row, most.width));
    text = { width: most.width, rows, widest: rows.reduce((widest, row) => Math.max(widest, widthOf(row)), 0) };
    wrapped.set(content.rows, text);
  }

  const below = question ? [[], question] : [];
  const page = Math.max(1, most.height - below.length);
  const mostScroll = Math.max(0, text.rows.length - page);
  const scroll = Math.min(content.scroll, mostScroll);
  const rows = [...text.rows.slice(scroll, scroll + page), ...below];
  const needed = Math.max(46, text.widest, widthOf(question ?? []));
  // A sliver of the screen at each side would only look like a fault.
  const width = (needed > most.width - 6 ? most.width : needed) + 4;
  const foot = scroll < mostScroll ? [piece(`${mostScroll - scroll} more below`, 'strong')] : [];
  return {
    rows: pane({ width, height: rows.length + 2, title: [piece(title, 'strong')], foot, tone }, rows),
    mostScroll,
  };
}
