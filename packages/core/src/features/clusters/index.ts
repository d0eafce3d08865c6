export { planDestroy } from './plan/destroy.ts';
export { portsOpened } from './ports.ts';
