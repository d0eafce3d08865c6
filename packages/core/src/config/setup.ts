import { split } from 'shlex';
import * as z from 'zod';
import { defined } from '../base/defined.ts';
import { suggest } from '../base/suggest.ts';
import { pathFrom } from '../cloud/config/paths.ts';
import { duration, flag, mapOf, oneOf, text, userName, verbatim, wholeNumber } from '../cloud/config/values.ts';
import type { Setup } from '../model/setup.ts';
import type { Pool, Template } from '../model/template.ts';
import type { Section } from './section.ts';

// The keys on reaching, setting up and draining nodes.

const oneLine = text.refine((value) => !/[\n\r]/.test(value), 'This must be one line.');

/** These keys may stand at the top of a template or under its `login`. */
export function readAccess(sections: readonly Section[], pools: readonly Pool[]): Template['access'] {
  const access: NonNullable<Template['access']> = {};
  for (const section of sections) {
    const sshTo = section.optional('ssh_to', text);
    const names = pools.map(({ name }) => name);
    if (sshTo !== undefined && !names.some((name) => sshTo.startsWith(name) && /^\d*$/.test(sshTo.slice(name.length))))
      section.report(['ssh_to'], `There is no pool named ${sshTo}. ${suggest(sshTo, names)}`);
    const proxyCommand = section.optional('proxy_command', oneLine);
    const port = section.optional('ssh_port', wholeNumber('a port', 1, 65_535));
    const connectMs = section.optional('ssh_timeout', duration);
    Object.assign(access, defined({ sshTo, proxyCommand, port, connectMs }));
  }
  return Object.keys(access).length > 0 ? access : undefined;
}

const settingName = /^(ansible_)?[a-z][a-z0-9_]*$/i;

export function readSetup(section: Section, folder: string): Setup {
  const playbook = section.optional('playbook', pathFrom(folder));
  const settings = Object.entries({
    ...section.optional('ansible', mapOf(verbatim)),
    ...defined({
      forks: section.optional('forks', wholeNumber('a count', 1, 5000)),
      pipelining: section.optional('pipelining', flag),
    }),
  });
  for (const [name] of settings) {
    if (!settingName.test(name))
      section.report(['ansible', name], "This is not a setting's name. Write it like timeout.");
    else if (/pass(word)?$/i.test(name) && !/ask_/i.test(name))
      section.report(
        ['ansible', name],
        "A password here would be saved in the cluster's record. Set it in the environment instead.",
      );
  }
  const environment = settings.map(([name, value]) => [
    `ANSIBLE_${name.toUpperCase().replace(/^ANSIBLE_/, '')}`,
    String(value),
  ]);
  const setup = defined({
    playbook,
    command: section.optional('command', words),
    elasticluster: readElasticluster(section, folder),
    sudo: section.optional('sudo', flag),
    sudoUser: section.optional('sudo_user', userName),
    extraArgs: section.optional('extra_args', words),
    environment: environment.length > 0 ? Object.fromEntries(environment) : undefined,
    waitMs: section.optional('wait', duration),
  });
  section.close();
  return setup;
}

function readElasticluster(setup: Section, folder: string): Setup['elasticluster'] {
  if (!setup.holdsKeys('elasticluster')) return setup.optional('elasticluster', flag) ? {} : undefined;
  const section = setup.section('elasticluster');
  const playbooks = section.optional('playbooks', pathFrom(folder));
  section.close();
  return defined({ playbooks });
}

/** A list, or one line that is split as a shell would split it, with nothing expanded. */
const words = z
  .union([z.array(verbatim), verbatim], { error: 'Expected a line of arguments here, or a list of them.' })
  .transform((value, context): string[] => {
    try {
      return typeof value === 'string' ? split(value) : value;
    } catch {
      context.addIssue({
        code: 'custom',
        message: 'A quote is not closed. Close it, or write the arguments as a list.',
      });
      return z.NEVER;
    }
  });

export function readDrain(pool: Section, folder: string): Pick<Pool, 'drain' | 'drainTimeoutMs'> {
  const drainTimeoutMs = pool.optional('drain_timeout', duration);
  if (pool.holdsKeys('drain')) return defined({ drain: readDrainKeys(pool.section('drain'), folder), drainTimeoutMs });
  const word = pool.optional('drain', text);
  const kind = (['slurm', 'kubernetes', 'none'] as const).find(
    (name) => name === word?.toLowerCase().replace(/^(false|no|off)$/, 'none'),
  );
  if (word === undefined || kind) return defined({ drain: kind && { kind }, drainTimeoutMs });
  if (/^[a-z0-9]+$/i.test(word)) {
    pool.report(
      ['drain'],
      `${word} is not a scheduler. Write slurm, kubernetes or none, or {command: ${word}} for a command.`,
    );
  }
  return defined({ drain: { kind: 'command' as const, command: word, on: 'node' as const }, drainTimeoutMs });
}

function readDrainKeys(section: Section, folder: string): Pool['drain'] {
  const drain: Pool['drain'] = section.has('command')
    ? {
        kind: 'command',
        command: section.optional('command', text) ?? '',
        on: section.optional('on', oneOf('a place', ['node', 'login', 'local'])) ?? 'node',
        ...defined({ undo: section.optional('undo', text) }),
      }
    : {
        kind: 'kubernetes',
        ...defined({
          kubeconfig: section.optional('kubeconfig', pathFrom(folder)),
          context: section.optional('context', text),
        }),
      };
  if (section.keys().length === 0) section.missing('command', './drain.sh');
  section.close();
  return drain;
}
