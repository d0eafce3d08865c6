import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { codeOf, messageOf, MusterError } from '../../../base/errors.ts';
import { starter } from '../../../config/starters.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { paragraph } from '../../../engine/report/layout.ts';

export const init: Handler = async ({ locations }, { args: [kind] }) => {
  const file = locations.namedConfig ?? resolve('muster.yaml');
  const key =
    ['id_ed25519', 'id_rsa'].find((name) => existsSync(join(homedir(), '.ssh', `${name}.pub`))) ?? 'id_ed25519';
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, starter(kind, key), { flag: 'wx' });
  } catch (error) {
    const cause =
      codeOf(error) === 'EEXIST' && existsSync(file)
        ? `${file} exists, and has been left as it is`
        : `Cannot write ${file} (${messageOf(error)})`;
    throw new MusterError('usage', `${cause}. Name another file with --config.`);
  }
  const lines = paragraph(
    `Wrote ${file}, with a template named lab on a simulated cloud.\nTry \`muster up lab\`. For real machines, change its provider and run \`muster check\`.`,
  );
  return { kind: 'report', report: { json: { file }, lines, warnings: [], outcome: 'done' } };
};
