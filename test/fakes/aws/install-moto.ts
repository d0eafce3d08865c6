import { join } from 'node:path';
import { condaRecipes, installEnvironment, type Recipe } from '../../support/environments.ts';

// The proxy mends the ways of this one release.
const motoVersion = '5.1.22';
const pipPackages = [`moto[server]==${motoVersion}`, 'cfn-lint'];

const recipes: Record<string, Recipe> = {
  ...condaRecipes([`moto=${motoVersion}`, 'flask', 'flask-cors', 'cfn-lint']),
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
export function installMoto(): string {
  return installEnvironment({
    name: `moto-${motoVersion}`,
    contents: `moto ${motoVersion} and cfn-lint`,
    recipes,
    checks: (bin) => [
      [join(bin, 'moto_server'), '--help'],
      [...cfnLintCommand(bin), '--version'],
    ],
    tools: 'uv, micromamba, or Python 3.10 or later with venv',
  });
}
