/** A file system's `type` is its throughput mode. Their storage has one price. */
export const efsTypes = new Map<string, 'elastic' | 'bursting'>([
  ['efs-elastic', 'elastic'],
  ['efs-bursting', 'bursting'],
]);

/** A bursting file system that holds little slows to 1 MiB/s once its credits are spent, with no sign of why. */
export const defaultEfsType = 'efs-elastic';

/** Someone may have given one a mode that Muster does not offer. */
export const typeOfMode = (mode: string): string => `efs-${mode}`;
