export { settleSizes, withSizesOf } from './settle.ts';
