/** Waits for `work`, unless the signal aborts first. The work itself goes on unwatched. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abandon = (): void => reject(signal.reason);
    signal.addEventListener('abort', abandon, { once: true });
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abandon));
    if (signal.aborted) abandon();
  });
}

/** As `Promise.all`, but a failure is thrown only once all have ended, so that no call is left unrecorded. */
export async function allEnded<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

/** As `flatMap`, with all of the calls under way at once. */
export async function asyncFlatMap<T, R>(items: readonly T[], map: (item: T) => Promise<R[]>): Promise<R[]> {
  return (await Promise.all(items.map(map))).flat();
}

export function asyncFilter<T>(items: readonly T[], test: (item: T) => Promise<boolean>): Promise<T[]> {
  return asyncFlatMap(items, async (item) => ((await test(item)) ? [item] : []));
}
