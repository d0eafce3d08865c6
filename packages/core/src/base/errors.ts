const cloudErrorKinds = ['auth', 'invalid', 'quota', 'capacity', 'throttled', 'conflict', 'unavailable'] as const;

/** What went wrong at a cloud. Callers act on the kind and never read the message. */
export type CloudErrorKind = (typeof cloudErrorKinds)[number];

export type ErrorKind = CloudErrorKind | 'usage' | 'config' | 'refused' | 'busy' | 'stale' | 'store' | 'internal';

/** An expected failure, whose message says what happened, to what, and what to do. */
export class MusterError extends Error {
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}

/** An error as plain data, for outcomes, journals and JSON. */
export interface Fault {
  kind: ErrorKind;
  message: string;
}

export function toFault(error: unknown): Fault {
  if (error instanceof MusterError) return { kind: error.kind, message: error.message };
  return { kind: 'internal', message: messageOf(error) };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT`-style code of a system error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** Whether the same call may well succeed a little later. */
export function isTransient(fault: Fault): boolean {
  return fault.kind === 'throttled' || fault.kind === 'unavailable';
}
