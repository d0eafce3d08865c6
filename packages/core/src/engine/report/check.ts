import { type Fault, toFault } from '../../base/errors.ts';

/** One line of `muster check`. */
export interface Check {
  subject: string;
  ok: boolean;
  /** Null if it passed. */
  kind: Fault['kind'] | null;
  message: string;
}

/** `test` says what it found, or throws. */
export function attempt(subject: string, test: () => Promise<string>): Promise<Check> {
  return test().then(
    (message) => ({ subject, ok: true, kind: null, message }),
    (error: unknown) => ({ subject, ok: false, ...toFault(error) }),
  );
}
