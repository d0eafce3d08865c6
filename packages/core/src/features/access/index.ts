export { locateNodes } from './locate.ts';
