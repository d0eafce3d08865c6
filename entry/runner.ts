import { loadEngine } from '../packages/core/src/index.ts';

await (await loadEngine()).serveOperation(process.argv.slice(2));
// Calls that were given up on would keep the process, and so its locks, alive.
process.exit();
