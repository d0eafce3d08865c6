export { checkLeftBehind, checkNamesakes } from './name-conflicts.ts';
