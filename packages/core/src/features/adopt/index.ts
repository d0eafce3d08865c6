export { checkLeftBehind, checkNameConflicts } from './name-conflicts.ts';
