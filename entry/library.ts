import { fileURLToPath } from 'node:url';
import { openLibrary } from '../packages/core/src/app/library.ts';
import type { Muster, MusterOptions } from '../packages/core/src/app/library-types.ts';

export function createMuster(options: MusterOptions = {}): Muster {
  return openLibrary(fileURLToPath(new URL('runner.js', import.meta.url)), options);
}
