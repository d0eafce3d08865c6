import {
  type ClusterState,
  type Node,
  type NodeState,
  type OperationState,
  printable,
  stateTones,
  type Tone,
} from '@muster/core';
import type { State } from '../state/state.ts';

export type Shade = Tone | 'accent';

/** A run of printable text. The core's spans are pieces too. */
export interface Piece {
  text: string;
  tone: Shade;
  inverse?: boolean;
  /** The background, for the lower half of a map's character. */
  under?: Tone;
}

export type Row = Piece[];
export type Look = State['look'];

export function piece(text: string, tone: Shade = 'plain'): Piece {
  return { text: /^[ -~]*$/.test(text) ? text : printable(text).replaceAll('\n', ' '), tone };
}

// The terminal's own colours, which its theme suits to its background. Yellow and blue are left out: one cannot be
// read on white, and the other on black.
const colours: Partial<Record<Shade, number>> = { good: 32, busy: 36, bad: 31, accent: 35 };
const weights: Partial<Record<Shade, number>> = { strong: 1, faint: 2 };
const grey = 90;

function codesOf({ tone, inverse, under }: Piece, { colour }: Look): string {
  if (under) return `${colours[tone] ?? grey};${(colours[under] ?? grey) + 10}`;
  const weight = !colour && (tone === 'bad' || tone === 'accent') ? 1 : weights[tone];
  const hue = colour && colours[tone];
  return `${weight ? `;${weight}` : ''}${hue ? `;${hue}` : ''}${inverse ? ';7' : ''}`.slice(1);
}

const plainForms: Record<string, string> = Object.fromEntries(
  [
    '╭+',
    '╮+',
    '╰+',
    '╯+',
    '─-',
    '│|',
    '━=',
    '╍x',
    '▾v',
    '▸>',
    '›>',
    '●*',
    '○o',
    '◐^',
    '◑v',
    '◌~',
    '✗x',
    '◆S',
    '✓+',
    '…~',
    '·.',
    '→>',
    '▪#',
    '≠%',
  ].map((pair) => pair.split('')),
);

function toAscii(text: string, widthOf: (text: string) => number): string {
  return text
    .replace(/[^ -~]/gu, (symbol) => plainForms[symbol] ?? symbol)
    .replace(/[^ -~]+/gu, (run) => '?'.repeat(widthOf(run)));
}

/** Everything is drawn with Unicode, one column to a symbol, and is only turned into ASCII here. */
export function paintRow(row: Row, look: Look, widthOf: (text: string) => number): string {
  let painted = '';
  let open = '';
  for (const part of row) {
    if (part.text === '') continue;
    const codes = codesOf(part, look);
    if (codes !== open) painted += `${open && '\u001B[0m'}${codes && `\u001B[${codes}m`}`;
    open = codes;
    painted += look.unicode ? part.text : toAscii(part.text, widthOf);
  }
  return open ? `${painted}\u001B[0m` : painted;
}

export const symbols: Record<NodeState | ClusterState | OperationState | 'stray' | 'off/billed', string> = {
  running: '●',
  ready: '●',
  stopped: '○',
  pending: '◐',
  changing: '◐',
  stopping: '◑',
  deleting: '◌',
  destroying: '◌',
  failed: '✗',
  missing: '!',
  degraded: '!',
  stray: '◆',
  'off/billed': '○',
  unknown: '?',
  succeeded: '✓',
  partial: '!',
  cancelled: '○',
  interrupted: '✗',
};

export function badge(state: keyof typeof symbols): Piece {
  return piece(
    `${symbols[state]} ${state}`,
    state === 'stray' ? 'bad' : state === 'off/billed' ? 'busy' : stateTones[state],
  );
}

export const differsMark = '≠';

export function shownState(node: Node): NodeState | 'stray' | 'off/billed' {
  if (node.stray && node.state !== 'deleting') return 'stray';
  return node.stillBilled ? 'off/billed' : node.state;
}

export function operationBadge(state: OperationState): Piece {
  return state === 'running' ? piece(`${symbols.changing} running`, 'busy') : badge(state);
}
