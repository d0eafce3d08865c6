#!/usr/bin/env node
import { existsSync } from 'node:fs';

const bundle = new URL('../dist/main.js', import.meta.url);
if (existsSync(bundle)) {
  await import(bundle.href);
} else {
  console.error('Muster has not been built yet. Run `npm run build` in its folder.');
  process.exitCode = 1;
}
