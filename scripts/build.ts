import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeLibraryTypes } from './library-types.ts';
import { buildPrograms } from './program.ts';
import { changedAt } from './sources.ts';

const sources = ['entry', 'packages/core/src', 'packages/tui/src', 'packages/slackbot/src'];

function isStale(): boolean {
  const files = sources.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  );
  const builtAt = changedAt('dist/main.js');
  const rules = ['bundling', 'shaking', 'program'].map((name) => `scripts/${name}.ts`);
  return [...files, ...rules, 'package.json', 'pnpm-lock.yaml'].some((file) => changedAt(file) >= builtAt);
}

if (!process.argv.includes('--if-stale') || isStale()) {
  rmSync('dist', { recursive: true, force: true });
  await buildPrograms(['entry/main.ts', 'entry/runner.ts', 'entry/worker.ts', 'entry/library.ts'], 'dist');
  writeLibraryTypes('dist/library.d.ts');
}
