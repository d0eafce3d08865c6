import type { Traits } from '../../cloud/contract.ts';

export const traits: Traits = {
  // Each node is a request of its own, and a batch is launched in turn.
  batchSize: 10,
  pollMs: 3000,
  lagMs: 30_000,
  idempotentLaunch: false,
  namelessAccounts: true,
};
