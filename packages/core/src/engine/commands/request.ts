import { MusterError } from '../../base/errors.ts';
import { formatTerm } from '../../model/lease.ts';
import type { ChangeRequest } from '../../model/request.ts';
import type { Session } from '../session.ts';
import type { Input, Result } from './command.ts';

/** Plans a request through its command's handler, so that it passes the same checks as one that was typed. */
export async function planRequest(session: Session, request: ChangeRequest): Promise<Result> {
  const { name, args, values, switches } = callOf(request);
  const command = session.registry.commands.find((candidate) => candidate.name === name);
  if (!command) throw new MusterError('usage', `There is no command named ${name}.`);
  return (await command.load())(session, { args, values, switches, lists: new Map() });
}

/** As a person would type it. */
export function formatRequest(request: ChangeRequest): string {
  const { name, args, values, switches } = callOf(request);
  const flags = [...[...values].map((flag) => flag.join(' ')), ...switches];
  return [name, ...args, ...flags.map((flag) => `--${flag}`)].join(' ');
}

function callOf(request: ChangeRequest): Pick<Input, 'args' | 'values' | 'switches'> & { name: string } {
  const values = new Map<string, string>();
  const call = {
    name: request.command,
    values,
    switches: new Set('force' in request && request.force ? ['force'] : []),
  };
  switch (request.command) {
    case 'up':
      if (request.name !== undefined) values.set('name', request.name);
      if (request.leaseMs !== undefined) values.set('for', formatTerm(request.leaseMs));
      return { ...call, args: [request.template, ...countsOf(request.counts ?? {})] };
    case 'scale':
      return { ...call, args: [request.cluster, ...someOf('counts', countsOf(request.counts))] };
    case 'power':
      return { ...call, name: `power ${request.action}`, args: someOf('targets', request.targets) };
    case 'rm':
      return { ...call, args: someOf('targets', request.targets) };
    case 'destroy':
      return { ...call, args: [request.cluster] };
    case 'extend':
      return { ...call, args: [request.cluster, formatTerm(request.byMs)] };
    default:
      throw new MusterError('usage', "A request's command must be up, scale, power, rm, destroy or extend.");
  }
}

function countsOf(counts: Record<string, number>): string[] {
  return Object.entries(counts).map(([pool, count]) => {
    // On a command line, -5 would mean five nodes fewer.
    if (Number.isInteger(count) && count >= 0) return `${pool}=${count}`;
    throw new MusterError('usage', `counts.${pool} is ${count}. Give a whole number, 0 or more.`);
  });
}

function someOf(field: string, words: string[]): string[] {
  if (words.length === 0) throw new MusterError('usage', `The request has no ${field}. Give at least one.`);
  return words;
}
