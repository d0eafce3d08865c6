export { taking } from './effects.ts';
export { type LeftVolumes, leftBehind, requireOneKept } from './plan/kept.ts';
export { VolumeClient } from './steps/client.ts';
