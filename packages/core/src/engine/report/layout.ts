import stringWidth from 'string-width';
import { printable } from '../../base/wording.ts';
import type { Line, Span, Tone } from './report.ts';

export type Cell = Span | string | number | null;

export function span(text: string, tone: Tone = 'plain'): Span {
  return { text: printable(text).replaceAll('\n', ' '), tone };
}

export function paragraph(text: string, tone: Tone = 'plain'): Line[] {
  return text.split('\n').map((line) => [span(line, tone)]);
}

function toSpan(cell: Cell): Span {
  if (cell === null) return span('-', 'faint');
  return typeof cell === 'object' ? cell : span(String(cell));
}

/** Pads cells into columns. */
export function columns(rows: readonly (readonly Cell[])[], indent = ''): Line[] {
  const spans = rows.map((row) => row.map(toSpan));
  const widths: number[] = [];
  for (const row of spans)
    row.forEach((cell, index) => (widths[index] = Math.max(widths[index] ?? 0, stringWidth(cell.text))));
  return spans.map((row) => {
    const used = row.slice(0, row.findLastIndex((cell) => cell.text !== '') + 1);
    const gap = (cell: Span, index: number): Span[] =>
      index < used.length - 1 ? [span(' '.repeat((widths[index] ?? 0) - stringWidth(cell.text) + 2))] : [];
    return [span(indent), ...used.flatMap((cell, index) => [cell, ...gap(cell, index)])];
  });
}

export function table(head: readonly string[], rows: readonly (readonly Cell[])[], indent = ''): Line[] {
  return columns([head.map((title) => span(title, 'faint')), ...rows], indent);
}

/** Labelled values, without those that are null. */
export function fields(pairs: readonly (readonly [string, Cell])[]): Line[] {
  return columns(pairs.filter(([, value]) => value !== null).map(([label, value]) => [span(label, 'faint'), value]));
}

/** Joins the groups that hold anything, with an empty line between them. */
export function spaced(...groups: Line[][]): Line[] {
  return groups.filter((group) => group.length > 0).flatMap((group, index) => (index > 0 ? [[], ...group] : group));
}
