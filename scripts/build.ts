import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const sources = ['entry', 'packages/core/src', 'packages/tui/src', 'packages/slackbot/src'];

function changedAt(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function isStale(): boolean {
  const files = sources.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  );
  const builtAt = changedAt('dist/main.js');
  return [...files, 'package.json', 'pnpm-lock.yaml', 'scripts/build.ts'].some((file) => changedAt(file) >= builtAt);
}

if (!process.argv.includes('--if-stale') || isStale()) {
  rmSync('dist', { recursive: true, force: true });
  await build({
    entryPoints: ['entry/main.ts', 'entry/runner.ts', 'entry/worker.ts'],
    outdir: 'dist',
    bundle: true,
    // Each cloud and front end is a chunk that loads only when it is used.
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    minify: true,
    // The AWS SDK tells errors apart by their classes' names.
    keepNames: true,
    legalComments: 'linked',
    external: ['fs-native-extensions', 'react-devtools-core'],
    define: { 'process.env.NODE_ENV': '"production"' },
    banner: {
      js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
    },
    logLevel: 'warning',
  });
}
