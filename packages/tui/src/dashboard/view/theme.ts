import {
  type ClusterState,
  type Node,
  type NodeState,
  type OperationState,
  printable,
  stateTones,
  type Tone,
} from '@muster/core';
import type { TextProps } from 'ink';

export type Shade = Tone | 'accent';

/** A run of printable text. The core's spans fit this type. */
export interface StyledSpan {
  text: string;
  tone: Shade;
  inverse?: boolean;
  /** The background, for the lower half of a map's character. */
  under?: Tone;
}

export type StyledLine = StyledSpan[];

export function styled(text: string, tone: Shade = 'plain'): StyledSpan {
  return { text: /^[ -~─-◿]*$/.test(text) ? text : printable(text).replaceAll('\n', ' '), tone };
}

// The terminal's own colours, which its theme suits to its background. Yellow and blue are left out: one cannot be
// read on white, and the other on black.
const colours: Partial<Record<Shade, string>> = { good: 'green', busy: 'cyan', bad: 'red', accent: 'magenta' };

/** Without colour, bold stands in for the two colours that must be noticed. */
export function textPropsOf({ tone, inverse, under }: Omit<StyledSpan, 'text'>, colour: boolean): TextProps {
  if (under) return { color: colours[tone] ?? 'gray', backgroundColor: colours[under] ?? 'gray' };
  return {
    color: colour ? colours[tone] : undefined,
    bold: tone === 'strong' || (!colour && (tone === 'bad' || tone === 'accent')),
    dimColor: tone === 'faint',
    inverse,
  };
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

export function badge(state: keyof typeof symbols): StyledSpan {
  return styled(
    `${symbols[state]} ${state}`,
    state === 'stray' ? 'bad' : state === 'off/billed' ? 'busy' : stateTones[state],
  );
}

export const differsMark = '≠';

export function shownState(node: Node): NodeState | 'stray' | 'off/billed' {
  if (node.stray && node.state !== 'deleting') return 'stray';
  return node.stillBilled ? 'off/billed' : node.state;
}

export function operationBadge(state: OperationState): StyledSpan {
  return state === 'running' ? styled(`${symbols.changing} running`, 'busy') : badge(state);
}
