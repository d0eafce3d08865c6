import type { Traits } from '../../cloud/contract.ts';

export const traits: Traits = {
  batchSize: 100,
  pollMs: 5000,
  // Listings come straight from the database, but a busy oned may still be at work on a call whose reply was lost.
  lagMs: 30_000,
  idempotentLaunch: false,
};
