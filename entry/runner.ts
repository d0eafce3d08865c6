import { loadEngine } from '../packages/core/src/index.ts';

try {
  await (await loadEngine()).serveOperation(process.argv.slice(2));
} finally {
  // Calls that were given up on would keep the process, and so its locks, alive. So would its timers, once a full disk
  // has refused the journal's last line.
  process.exit();
}
