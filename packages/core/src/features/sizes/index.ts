export { settleSizes, withSizesOf } from './settle.ts';
export { sizeFlagOf } from './size-flag.ts';
