import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { codeOf, messageOf, MusterError } from '../../../base/errors.ts';
import { suggest } from '../../../base/suggest.ts';
import { printable } from '../../../base/wording.ts';
import { starter, type StarterOptions } from '../../../config/starters.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { paragraph } from '../../../engine/report/layout.ts';
import { providerNames, providers } from '../../../providers/registry.ts';
import { runToEnd } from '../../../ssh/openssh.ts';

/** Made for someone who has no key, if the starter is to work with no edit. It has no passphrase, so it is not their usual one. */
const ownKey = 'muster_local';

const aboutWorkers = {
  compute: '`muster up lab` also builds the image for compute.',
  gpu: '`muster up lab` starts no GPU until a job waits for one. docs/gpu.md has the first jobs to try.',
};

export const init: Handler = async ({ locations }, { args: [kind], values }) => {
  const file = locations.namedConfig ?? resolve('muster.yaml');
  const provider = findProvider(values.get('provider') ?? 'demo');
  const { hostOnly, fabric, title } = provider.features;
  const autoscales = kind === 'gpu' ? kind : kind === 'autoscale' ? 'compute' : undefined;
  if (autoscales === 'gpu' && fabric === undefined)
    throw new MusterError(
      'usage',
      `The starter gpu needs GPUs and a fabric, which ${title} lacks. Choose another --provider, or the starter slurm.`,
    );
  const fallback = hostOnly ? ownKey : 'id_ed25519';
  const key = ['id_ed25519', 'id_rsa'].find((name) => existsSync(keyFile(`${name}.pub`))) ?? fallback;
  const makesKey = key === ownKey && !existsSync(keyFile(key)) && !existsSync(file);
  if (makesKey) await makeKey(keyFile(key));
  write(file, starter({ scheduler: autoscales ? 'slurm' : kind, autoscales, provider, key }));
  const next = provider.simulated
    ? 'on a simulated cloud.\nTry `muster up lab`. For real machines, change its provider and run `muster check`.'
    : hostOnly
      ? 'on this computer.\nStart it with `muster up lab`.'
      : `on ${title}.\nPut your own address in its ssh_from, and run \`muster check\`.`;
  const made = makesKey ? `Made the SSH key ${keyFile(key)}, since you have none.\n` : '';
  const ticks = autoscales
    ? `\n${aboutWorkers[autoscales]} Nodes then come and go only while a ticker runs: keep \`muster tick --watch\` running, or run \`muster tick\` from cron.`
    : '';
  const lines = paragraph(`${made}Wrote ${file}, with a template named lab ${next}${ticks}`);
  return { kind: 'report', report: { json: { file }, lines, warnings: [], outcome: 'done' } };
};

function findProvider(name: string): StarterOptions['provider'] & { simulated: boolean } {
  const provider = providers.find((candidate) => candidate.name === name);
  if (provider?.starter) return { ...provider, starter: provider.starter };
  const offered = providers.flatMap((other) => (other.starter ? other.name : [])).join(', ');
  const message = provider
    ? `There is a starter for ${offered}, but not for ${name}. Begin with the example in docs/${name}.md.`
    : `There is no provider named ${name}. ${suggest(name, providerNames)}`;
  throw new MusterError('usage', printable(message));
}

function keyFile(name: string): string {
  return join(homedir(), '.ssh', name);
}

async function makeKey(file: string): Promise<void> {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const args = ['-q', '-t', 'ed25519', '-N', '', '-C', 'muster', '-f', file];
  const { code, stderr } = await runToEnd('ssh-keygen', args, { signal: AbortSignal.timeout(60_000) });
  if (code !== 0)
    throw new MusterError('config', `Cannot make ${file} (${stderr.trim()}). Make a key with \`ssh-keygen\`.`);
}

function write(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    const cause =
      codeOf(error) === 'EEXIST' && existsSync(file)
        ? `${file} exists, and has been left as it is`
        : `Cannot write ${file} (${messageOf(error)})`;
    throw new MusterError('usage', `${cause}. Name another file with --config.`);
  }
}
