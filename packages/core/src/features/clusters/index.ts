export { planDestroy } from './plan/destroy.ts';
