import type { Traits } from '../../cloud/contract.ts';

export const traits: Traits = {
  // A batch asks for its servers one after another, and batches run side by side.
  batchSize: 10,
  pollMs: 5000,
  // Nova lists from its database, but may still be at work on a request whose reply was lost.
  lagMs: 30_000,
  idempotentLaunch: false,
};
