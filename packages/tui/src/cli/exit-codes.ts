import type { ErrorKind, OperationState, Report } from '@muster/core';

export const exitCodes = { done: 0, failed: 1, invalid: 2, partial: 3, busy: 4, interrupted: 130 } satisfies Record<
  Report['outcome'],
  number
> &
  Record<string, number>;

export function exitCodeOfError(kind: ErrorKind): number {
  if (kind === 'usage' || kind === 'config' || kind === 'invalid') return exitCodes.invalid;
  return kind === 'busy' || kind === 'stale' ? exitCodes.busy : exitCodes.failed;
}

const ofState: Record<OperationState, number> = {
  running: exitCodes.done,
  succeeded: exitCodes.done,
  partial: exitCodes.partial,
  failed: exitCodes.failed,
  cancelled: exitCodes.interrupted,
  interrupted: exitCodes.interrupted,
};

export function exitCodeOfState(state: OperationState): number {
  return ofState[state];
}

/** For a command on several clusters: what they agree on, or else done in part if anything was. */
export function combineExitCodes(codes: readonly number[]): number {
  if (new Set(codes).size <= 1) return codes[0] ?? exitCodes.done;
  if (codes.includes(exitCodes.interrupted)) return exitCodes.interrupted;
  return codes.includes(exitCodes.done) || codes.includes(exitCodes.partial) ? exitCodes.partial : exitCodes.failed;
}
