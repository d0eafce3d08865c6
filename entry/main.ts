import { fileURLToPath } from 'node:url';
import manifest from '../package.json' with { type: 'json' };
import { runShell } from '../packages/tui/src/index.ts';
import { grammar } from './grammar.ts';

await runShell(process.argv.slice(2), {
  grammar,
  version: manifest.version,
  moreChecks: async (config) => (await import('../packages/slackbot/src/index.ts')).checkSlack(config, process.env),
  runnerScript: fileURLToPath(new URL('runner.js', import.meta.url)),
  workerScript: fileURLToPath(new URL('worker.js', import.meta.url)),
});
