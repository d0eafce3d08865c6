import { runTask } from './workspace.js';

const [name = 'build', ...args] = process.argv.slice(2);
runTask(name, args);
