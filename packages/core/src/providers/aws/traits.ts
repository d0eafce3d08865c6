import type { Traits } from '../../cloud/contract.ts';
import { limits } from './limits.ts';

export const traits: Traits = {
  // EC2 takes 1,000 ids in a call, but advises fewer, and its bucket for launches holds 1,000 when it is full.
  batchSize: 500,
  pollMs: 2000,
  lagMs: 60_000,
  idempotentLaunch: true,
  limits,
};
