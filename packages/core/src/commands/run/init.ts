import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { codeOf, messageOf, MusterError } from '../../model/errors.ts';
import { paragraph } from '../../report/layout.ts';
import type { Handler } from '../command.ts';

function starter(key: string): string {
  return `clouds:
  main:
    provider: demo # simulated and free; change it to aws for real machines
    region: eu-west-1

templates:
  lab:
    cloud: main
    image: ubuntu-24.04 # or the cloud's own id
    login:
      user: ubuntu
      key: ~/.ssh/${key} # the private key, with its .pub beside it
    network:
      cidr: 10.0.0.0/16
      subnet: 10.0.0.0/20
      ssh_from: [] # the ranges that may reach SSH, such as [203.0.113.0/24]
    pools:
      login:
        count: 1
        size: small # small, medium, large, xlarge, or the cloud's own type
        public_ip: true
      compute:
        count: 2
        max: 100 # the most that \`muster scale\` allows
        size: small
`;
}

export const init: Handler = async ({ locations }) => {
  const file = locations.namedConfig ?? resolve('muster.yaml');
  const key =
    ['id_ed25519', 'id_rsa'].find((name) => existsSync(join(homedir(), '.ssh', `${name}.pub`))) ?? 'id_ed25519';
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, starter(key), { flag: 'wx' });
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
