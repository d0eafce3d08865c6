#!/usr/bin/env node
import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import module from 'node:module';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** Node runs what it finds in its compile cache, so nobody else may write there. Its own default lies in /tmp. */
function enableCompileCache() {
  const { XDG_CACHE_HOME: caches = '' } = process.env;
  try {
    const folder = join(isAbsolute(caches) ? caches : join(homedir(), '.cache'), 'muster');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const { uid, mode } = lstatSync(folder);
    if (uid === process.getuid() && (mode & 0o077) === 0) module.enableCompileCache(folder);
  } catch {
    // With no home to write to, Muster only starts more slowly.
  }
}

const bundle = new URL('../dist/main.js', import.meta.url);
if (existsSync(bundle)) {
  if ('enableCompileCache' in module) enableCompileCache();
  await import(bundle.href);
} else {
  console.error('Muster has not been built yet. Run `npm run build` in its folder.');
  process.exitCode = 1;
}
