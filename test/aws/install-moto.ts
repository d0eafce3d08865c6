import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

// The proxy mends the ways of this one release.
const motoVersion = '5.1.22';
const cache = fileURLToPath(new URL('../../.cache/', import.meta.url));
const link = join(cache, `moto-${motoVersion}`);

const condaPackages = [`moto=${motoVersion}`, 'flask', 'flask-cors', 'cfn-lint'];
const pipPackages = [`moto[server]==${motoVersion}`, 'cfn-lint'];

type Recipe = (prefix: string) => string[][];

const conda =
  (tool: string): Recipe =>
  (prefix) => [
    [tool, 'create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...condaPackages],
  ];

const recipes: Record<string, Recipe> = {
  micromamba: conda('micromamba'),
  mamba: conda('mamba'),
  conda: conda('conda'),
  uv: (prefix) => [
    ['uv', 'venv', '-q', prefix],
    ['uv', 'pip', 'install', '-q', '--python', join(prefix, 'bin/python'), ...pipPackages],
  ],
  pip: (prefix) => [
    ['python3', '-m', 'venv', prefix],
    [join(prefix, 'bin/python'), '-m', 'pip', 'install', '-q', ...pipPackages],
  ],
};

/** conda-forge's `cfn-lint` script imports a module that does not exist, so this calls the package's entry point. */
export function cfnLintCommand(bin: string): string[] {
  return [join(bin, 'python'), '-c', 'import sys; from cfnlint.runner import main; sys.exit(main())'];
}

/** Installs moto's server and cfn-lint unless they are there, and returns their environment's `bin` folder. */
export async function installMoto(): Promise<string> {
  const bin = join(link, 'bin');
  if (existsSync(join(bin, 'moto_server'))) return bin;
  mkdirSync(cache, { recursive: true });
  console.error(
    `Installing moto ${motoVersion} and cfn-lint into .cache/. This happens once, and takes a minute or two.`,
  );

  const failures: string[] = [];
  for (const [tool, recipe] of Object.entries(recipes)) {
    // A Python environment cannot be moved, so it is made in a folder of its own and linked to once it works.
    const folder = mkdtempSync(`${link}-`);
    const prefix = join(folder, 'env');
    const failure = runAll([
      ...recipe(prefix),
      [join(prefix, 'bin/moto_server'), '--help'],
      [...cfnLintCommand(join(prefix, 'bin')), '--version'],
    ]);
    if (failure === null) {
      symlinkSync(prefix, join(folder, 'link'));
      renameSync(join(folder, 'link'), link);
      return bin;
    }
    rmSync(folder, { recursive: true, force: true });
    failures.push(`  ${tool}: ${failure}`);
  }
  throw new Error(
    [
      'The tests need moto, which could not be installed. Install uv, micromamba, or Python 3.10 or later with venv, then run them again.',
      ...failures,
    ].join('\n'),
  );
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
