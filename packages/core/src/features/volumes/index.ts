export { VolumeClient } from './steps/client.ts';
