import {
  type CommandRequest,
  type Fault,
  formatRequest,
  type Line,
  type Operation,
  type TerminalProgram,
  type Tone,
} from '@muster/core';
import type { HubTunnels } from '@muster/core/features/gateways';
import type { WorkerEvent, WorkerRequest, TemplateSummary } from '../backend/protocol.ts';
import type { CloudItem } from './tree.ts';

export interface Size {
  columns: number;
  rows: number;
}

export const sortOrders = ['name', 'state', 'age', 'address'] as const;
export type SortOrder = (typeof sortOrders)[number];

/** What the text on the prompt line is for. */
export type Purpose =
  | { kind: 'command' }
  | { kind: 'filter' }
  | { kind: 'count'; cluster: string; pools: string[] }
  | { kind: 'name'; template: string };

export interface Prompt {
  kind: 'prompt';
  purpose: Purpose;
  text: string;
  /** What Tab could make of the last word, and which of those it last chose. */
  candidates: string[];
  chosen: number | null;
  /** How far back in the history the text is from. */
  recalled: number;
}

/** What has the keyboard, if the view does not. */
export type Overlay =
  | Prompt
  | { kind: 'waiting'; ticket: number; line: string }
  | { kind: 'plan'; ticket: number; lines: Line[]; scroll: number; name: string | null; typed: string }
  | { kind: 'text'; title: string; lines: Line[]; scroll: number; shift: number }
  | { kind: 'help' | 'details'; scroll: number }
  | { kind: 'templates'; index: number };

/** How far an overlay's text runs past its frame. */
export interface Overflow {
  below: number;
  right: number;
}

/** Presses of + and - that have not become an operation yet. */
export interface Steps {
  cluster: string;
  /** By the pool's name. */
  deltas: ReadonlyMap<string, number>;
  /** When to plan them, unless that has been done. */
  dueAt: number | null;
}

export interface State {
  size: Size;
  now: number;
  readonly: boolean;
  demo: boolean;
  look: { colour: boolean; unicode: boolean };

  /** Null until the config and the store have been read. */
  setup: { configFile: string | null; templates: TemplateSummary[] } | null;
  tree: CloudItem[];
  faults: Fault[];
  operations: Operation[];
  hubs: HubTunnels[];

  view: 'tree' | 'map' | 'operations';
  /** The view that the operations were opened from. */
  behind: 'tree' | 'map';
  /** The selected item's key. If that item goes, nothing is selected until the user moves. */
  cursor: string | null;
  /** Whether the user has moved or acted yet. Until then the cursor may be placed for them. */
  touched: boolean;
  /** The row that the cursor was last seen on, and the first row on screen. */
  anchor: number;
  top: number;
  folded: ReadonlySet<string>;
  marks: ReadonlySet<string>;
  filter: string;
  sort: SortOrder;
  operationCursor: string | null;
  steps: Steps | null;

  overlay: Overlay | null;
  notice: { text: string; tone: Tone; until: number } | null;
  history: string[];
  lastTicket: number;
  /** The tickets of plans that have been confirmed and have not started yet. */
  confirming: number[];
  /** What the last message asks of the world outside. */
  effects: Effect[];
}

export type Effect =
  | WorkerRequest
  | { type: 'quit' }
  | { type: 'suspend' }
  | { type: 'repaint' }
  | { type: 'openDemo' }
  | { type: 'handOver'; program: TerminalProgram; warnings: string[] };

/** A key is a character, or a name such as `up`, `enter` or `ctrl-d`. */
export type Message =
  | WorkerEvent
  | { type: 'key'; key: string }
  /** Several characters at once. `pasted` is set if the terminal said so. */
  | { type: 'text'; text: string; pasted: boolean }
  | { type: 'notice'; text: string; tone: Tone }
  | { type: 'resize'; size: Size }
  | { type: 'tick' };

export function initialState(given: Pick<State, 'size' | 'now' | 'readonly' | 'demo' | 'look'>): State {
  return {
    ...given,
    setup: null,
    tree: [],
    faults: [],
    operations: [],
    hubs: [],
    view: 'tree',
    behind: 'tree',
    cursor: null,
    touched: false,
    anchor: 0,
    top: 0,
    folded: new Set(),
    marks: new Set(),
    filter: '',
    sort: 'name',
    operationCursor: null,
    steps: null,
    overlay: null,
    notice: null,
    history: [],
    lastTicket: 0,
    confirming: [],
    effects: [],
  };
}

export function withEffect(state: State, effect: Effect): State {
  return { ...state, effects: [...state.effects, effect] };
}

export function notify(state: State, text: string, tone: Tone = 'plain'): State {
  return { ...state, notice: { text, tone, until: state.now + (tone === 'bad' ? 12_000 : 5000) } };
}

/** Sends a command to the core, and waits for its answer or its plan. */
export function run(state: State, command: CommandRequest | string): State {
  const line = typeof command === 'string' ? command : formatRequest(command);
  const ticket = state.lastTicket + 1;
  return withEffect(
    { ...state, lastTicket: ticket, notice: null, overlay: { kind: 'waiting', ticket, line } },
    { type: 'run', ticket, command },
  );
}
