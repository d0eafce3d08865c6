import type { CommandRequest, FleetEvent, Line, Locations, Operation, TerminalProgram, Tone } from '@muster/core';
import type { HubTunnels } from '@muster/core/features/gateways';

// The core runs in a worker thread, so that no listing, plan or SDK load ever stands between a key and its frame.

export interface WorkerSetup {
  actor: string;
  locations: Locations;
  runnerScript: string;
  readonly: boolean;
  /** The home is a new demo's, to be seeded. */
  demo: boolean;
}

/** A ticket ties a command to its answer, and the plan in that answer to its confirmation. */
export type WorkerRequest =
  /** `command` is a value from a key, or a line that was typed at the prompt. */
  | { type: 'run'; ticket: number; command: CommandRequest | string }
  | { type: 'confirm'; ticket: number }
  | { type: 'complete'; line: string }
  | { type: 'close' };

export type Answer =
  | { kind: 'notice'; text: string; tone: Tone }
  | { kind: 'text'; lines: Line[] }
  | { kind: 'program'; program: TerminalProgram; warnings: string[] }
  /** `name` must be typed to confirm, if it is given. */
  | { kind: 'plan'; lines: Line[]; name: string | null };

export interface TemplateSummary {
  name: string;
  cloud: string;
  pools: string;
}

export type WorkerEvent =
  | { type: 'fleet'; event: FleetEvent; configFile: string | null; templates: TemplateSummary[] }
  | { type: 'operations'; operations: Operation[] }
  | { type: 'tunnels'; hubs: HubTunnels[] }
  | { type: 'answer'; ticket: number; answer: Answer }
  | { type: 'completions'; line: string; candidates: string[] };
