import { runTask } from './workspace.js';

runTask('build', ['--if-stale']);
// npm runs scripts in the checkout's root, but paths in the arguments are relative to where it was called.
if (process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
if (process.argv.length === 2) process.argv.push('demo');
await import('../bin/muster.js');
