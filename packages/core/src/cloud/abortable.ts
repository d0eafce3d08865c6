import type { NetworkWatch } from './contract.ts';

/** Work that fails after its watch has ended fails with the watch's reason, as the contract promises. */
export function untilAborted<T>({ signal }: NetworkWatch, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    signal.throwIfAborted();
    throw error;
  });
}
