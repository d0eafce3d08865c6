export { poolsToDrain } from './plan/draining.ts';
export { noLongerDrained } from './steps/departure.ts';
export { depart } from './steps/drain.ts';
