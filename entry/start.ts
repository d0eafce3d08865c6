// Each of the bundle's entry points is this file, which runs the chunk of its own name. Node 20 keeps no bytecode of
// modules, and parsing was much of a start, so the chunks are scripts whose bytecode the build has saved.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { Script } from 'node:vm';
import { bytecodeOf, chunkFolder } from './bytecode.ts';

interface Chunk {
  exports: unknown;
  /** A promise if it awaits anything as it loads. */
  loaded?: unknown;
}

const outside = createRequire(import.meta.url);
const chunks = new Map<string, Chunk>();

function load(name: string): Chunk {
  const known = chunks.get(name);
  if (known) return known;
  const filename = join(import.meta.dirname, chunkFolder, name);
  const bytecode = bytecodeOf(filename);
  // V8 parses the source after all if the bytecode does not suit it.
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const run: (...scope: unknown[]) => unknown = new Script(readFileSync(filename, 'utf8'), {
    filename,
    cachedData,
  }).runInThisContext();
  const chunk: Chunk = { exports: {} };
  chunk.loaded = run(chunk, importNow, importLater, import.meta);
  chunks.set(name, chunk);
  return chunk;
}

function importNow(name: string): unknown {
  return name.startsWith('./') ? load(name).exports : outside(name);
}

async function importLater(name: string): Promise<unknown> {
  // As with `import()`, the chunk that asks is the first to finish.
  await Promise.resolve();
  const chunk = load(name);
  await chunk.loaded;
  return chunk.exports;
}

const program = await importLater(`./${basename(import.meta.filename)}`);

// Only the library's chunk has it.
export const createMuster: unknown = Reflect.get(Object(program), 'createMuster');
