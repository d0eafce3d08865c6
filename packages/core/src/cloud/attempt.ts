/**
 * Runs a call, and makes its failure say what was being done. `goal` completes "Could not". A call that fails after
 * `watch` has aborted fails with the abort's reason instead, as the contract promises.
 */
export type Attempt = <T>(goal: string, call: Promise<T>, watch?: { signal?: AbortSignal | undefined }) => Promise<T>;

/** `explain` gives the error to throw for one of a provider's own. */
export function attemptWith(explain: (error: unknown, goal: string) => unknown): Attempt {
  return (goal, call, watch) =>
    call.catch((error: unknown) => {
      watch?.signal?.throwIfAborted();
      throw explain(error, goal);
    });
}
