import { allEnded } from '../../base/promises.ts';

export interface TaskGroup {
  /** Lets work go on beside the caller's. */
  start: (work: Promise<unknown>) => void;
  /** Whether any has thrown, after which there is no point in starting more. */
  failed: () => boolean;
}

/** Runs `lead`, and then waits for all that it started, even if it threw, so that no call is left unrecorded. */
export async function withTaskGroup(lead: (group: TaskGroup) => Promise<void>): Promise<void> {
  const started: Promise<unknown>[] = [];
  let failed = false;
  const start = (work: Promise<unknown>): void => {
    started.push(work);
    work.catch(() => (failed = true));
  };
  try {
    await lead({ start, failed: () => failed });
  } finally {
    await allEnded(started);
  }
}
