import stringWidth from 'string-width';
import { piece, type Piece, type Row, type Shade } from './theme.ts';

// Rows of an exact width, and the ways to put them together.

/** ASCII and the dashboard's own symbols, none of which needs measuring. */
const narrow = /^[ -~·›…→─-◿✓✗]*$/;
let segmenter: Intl.Segmenter | undefined;

export function textWidth(text: string): number {
  return narrow.test(text) ? text.length : stringWidth(text);
}

export function widthOf(row: Row): number {
  return row.reduce((sum, { text }) => sum + textWidth(text), 0);
}

export function textOfRow(row: Row): string {
  return row.map(({ text }) => text).join('');
}

export function gap(width: number): Piece {
  return { text: ' '.repeat(Math.max(0, width)), tone: 'plain' };
}

/** Half of a wide character becomes a space. */
function cutText(text: string, from: number, to: number): string {
  if (narrow.test(text)) return text.slice(Math.max(0, from), to);
  let [result, column] = ['', 0];
  segmenter ??= new Intl.Segmenter();
  for (const { segment } of segmenter.segment(text)) {
    if (column >= to) break;
    const end = column + stringWidth(segment);
    result +=
      column >= from && end <= to ? segment : ' '.repeat(Math.max(0, Math.min(end, to) - Math.max(column, from)));
    column = end;
  }
  return result;
}

/** The columns from `from` up to `to`. */
export function cut(row: Row, from: number, to: number): Row {
  let column = 0;
  return row.flatMap((part) => {
    const start = column;
    column += textWidth(part.text);
    if (column <= from || start >= to) return [];
    return start >= from && column <= to ? [part] : [{ ...part, text: cutText(part.text, from - start, to - start) }];
  });
}

/** Pads a row, or shortens it with an ellipsis. */
export function fit(row: Row, width: number): Row {
  const over = widthOf(row) - width;
  if (over <= 0) return over === 0 ? row : [...row, gap(-over)];
  return width > 0 ? [...cut(row, 0, width - 1), piece('…', 'faint')] : [];
}

/** As `fit`, but shortens the middle, since it is their ends that tell numbered names apart. */
export function fitName(row: Row, width: number): Row {
  const whole = widthOf(row);
  const tail = Math.min(8, Math.floor(width / 3));
  return whole <= width ? fit(row, width) : [...fit(row, width - tail), ...cut(row, whole - tail, whole)];
}

/** One row at the left and one at the right. The left gives way. */
export function spread(left: Row, right: Row, width: number): Row {
  return fit([...fit(left, Math.max(0, width - widthOf(right))), ...right], width);
}

/** Breaks a row at spaces, and indents what follows a break a little deeper than the row itself. */
export function wrap(row: Row, width: number): Row[] {
  const lead = /^ */.exec(textOfRow(row))?.[0].length ?? 0;
  const indent = lead > 0 ? Math.min(lead + 3, Math.floor(width / 3)) : 0;
  const rows: Row[] = [];
  let rest = row;
  while (widthOf(rest) > width && width > indent + 1) {
    const head = textOfRow(cut(rest, 0, width + 1));
    const space = textWidth(head.slice(0, Math.max(0, head.lastIndexOf(' '))));
    const atSpace = space > width / 3;
    rows.push(cut(rest, 0, atSpace ? space : width));
    rest = [gap(indent), ...cut(rest, atSpace ? space + 1 : width, Infinity)];
  }
  return [...rows, rest];
}

export interface Frame {
  width: number;
  height: number;
  title: Row;
  /** At the top right, and at the bottom right. */
  corner?: Row;
  foot?: Row;
  tone?: Shade;
}

/** A bordered pane. Its content is four columns narrower and two lines shorter. */
export function pane(
  { width, height, title, corner = [], foot = [], tone = 'faint' }: Frame,
  content: readonly Row[],
): Row[] {
  const edge = (ends: string, left: Row, right: Row): Row => {
    const label = (row: Row): Row => (row.length > 0 ? [gap(1), ...row, gap(1)] : []);
    const tail = cut(label(right), 0, Math.max(0, width - 4));
    const head = cut(label(left), 0, Math.max(0, width - 4 - widthOf(tail)));
    const rule = '─'.repeat(Math.max(0, width - 4 - widthOf(head) - widthOf(tail)));
    return [{ text: `${ends[0]}─`, tone }, ...head, { text: rule, tone }, ...tail, { text: `─${ends[1]}`, tone }];
  };
  const side: Piece = { text: '│', tone };
  const body = Array.from({ length: Math.max(0, height - 2) }, (_, index) => [
    side,
    gap(1),
    ...fit(content[index] ?? [], width - 4),
    gap(1),
    side,
  ]);
  return [edge('╭╮', title, corner), ...body, edge('╰╯', [], foot)];
}

export function beside(left: readonly Row[], right: readonly Row[]): Row[] {
  return left.map((row, index) => [...row, ...(right[index] ?? [])]);
}

/** Lays a pane over the middle of a screen, which fades behind it. */
export function over(screen: readonly Row[], front: readonly Row[], width: number): Row[] {
  const frontWidth = widthOf(front[0] ?? []);
  const left = Math.floor((width - frontWidth) / 2);
  const top = Math.max(0, Math.floor((screen.length - front.length) / 2.5));
  return screen.map((row, index) => {
    const faded = row.map(({ text }): Piece => ({ text, tone: 'faint' }));
    const middle = front[index - top];
    return middle ? [...cut(faded, 0, left), ...middle, ...cut(faded, left + frontWidth, width)] : faded;
  });
}

/** The bar of the cursor. */
export function highlighted(row: Row, width: number): Row {
  return fit(row, width).map(({ text }) => ({ text, tone: 'plain', inverse: true }));
}

export function keyHint(key: string, word: string): Row {
  return [piece(key, 'accent'), piece(` ${word}  `)];
}
