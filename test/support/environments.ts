import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const cache = fileURLToPath(new URL('../../.cache/', import.meta.url));

export type Recipe = (prefix: string) => string[][];

interface Environment {
  /** Its folder in `.cache/`. */
  name: string;
  /** What it holds, in words. */
  contents: string;
  /** The ways to make it, by tool, in the order that they are tried. */
  recipes: Record<string, Recipe>;
  /** Commands that show that it works. */
  checks: (bin: string) => string[][];
  /** What to install if no recipe works. */
  tools: string;
}

export function condaRecipes(packages: string[]): Record<string, Recipe> {
  const recipe =
    (tool: string): Recipe =>
    (prefix) => [[tool, 'create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages]];
  return Object.fromEntries(['micromamba', 'mamba', 'conda'].map((tool) => [tool, recipe(tool)]));
}

/** Installs programs into `.cache/` unless they are there, and returns their `bin` folder. */
export function installEnvironment({ name, contents, recipes, checks, tools }: Environment): string {
  const link = join(cache, name);
  const bin = join(link, 'bin');
  if (existsSync(bin)) return bin;
  mkdirSync(cache, { recursive: true });
  console.error(`Installing ${contents} into .cache/. This happens once, and takes a minute or two.`);

  const failures: string[] = [];
  for (const [tool, recipe] of Object.entries(recipes)) {
    // An environment cannot be moved, so it is made in a folder of its own and linked to once it works.
    const folder = mkdtempSync(`${link}-`);
    const prefix = join(folder, 'env');
    const failure = runAll([...recipe(prefix), ...checks(join(prefix, 'bin'))]);
    if (failure === null) {
      symlinkSync(prefix, join(folder, 'link'));
      renameSync(join(folder, 'link'), link);
      return bin;
    }
    rmSync(folder, { recursive: true, force: true });
    failures.push(`  ${tool}: ${failure}`);
  }
  const advice = `The tests need ${contents}, which could not be installed. Install ${tools}, then run them again.`;
  throw new Error([advice, ...failures].join('\n'));
}

/** Why the first command to fail did so, or null. */
function runAll(commands: string[][]): string | null {
  for (const [program, ...args] of commands) {
    const { error, status, stderr } = spawnSync(program, args, {
      encoding: 'utf8',
      stdio: ['ignore', 'ignore', 'pipe'],
      timeout: 900_000,
    });
    if (error) return (error as NodeJS.ErrnoException).code === 'ENOENT' ? 'not found' : error.message;
    if (status !== 0) return stderr.trim().split('\n').slice(-3).join(' ') || `exit code ${status}`;
  }
  return null;
}
