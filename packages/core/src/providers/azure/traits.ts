import type { Traits } from '../../cloud/contract.ts';
import { limits } from './limits.ts';

export const traits: Traits = {
  batchSize: 200,
  pollMs: 5000,
  lagMs: 60_000,
  // A VM's name is drawn from its batch's token.
  idempotentLaunch: true,
  limits,
};
