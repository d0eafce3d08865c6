import { MusterError, type Result } from '@muster/core';
import type { Context, Given, Translation } from './verb.ts';

// From ElastiCluster's words to Muster's. Muster's commands check the kinds, the counts and the names.

/** `4:compute,1:gpu`. Of two counts for a kind, the later wins. */
function countsOf({ values }: Given, flag: string): Map<string, number> {
  const parts = values.get(flag) ? (values.get(flag) ?? '').split(',') : [];
  return new Map(
    parts.map((part) => {
      const [, count, kind] = /^\s*(\d{1,9})\s*:\s*(\w[\w-]*)\s*$/.exec(part) ?? [];
      if (kind !== undefined) return [kind, Number(count)];
      throw new MusterError('usage', `--${flag}: "${part}" is not N:KIND. Write it like 4:compute,1:gpu.`);
    }),
  );
}

function passed({ switches }: Given, ...flags: string[]): string[] {
  return flags.filter((flag) => switches.has(flag)).map((flag) => `--${flag}`);
}

export function nameToStart({ values, name }: Context): string {
  return values.get('name') || name;
}

export async function start(context: Context): Promise<Translation> {
  const { name: template, values, session, storage, shell } = context;
  const name = nameToStart(context);
  const counts = countsOf(context, 'nodes');
  // A second cluster of that name would be paid for beside the first, and nobody is asked.
  const earlier = (await context.engine.leftBehind(storage, session.store)).get(name);
  if (earlier !== undefined) throw new MusterError('refused', earlier);
  const pools = (await session.store.clusters.get(name))?.template.pools ?? [];
  const ignored = pools.filter((pool) => counts.delete(pool.name));
  if (ignored.length > 0) shell.output.note(`--nodes has no effect, since ${name} exists. Use resize.`, 'faint');
  const cap = values.get('max-concurrent-requests') ?? '0';
  const flags = [
    ...(name === template ? [] : [`--name=${name}`]),
    ...passed(context, 'no-setup'),
    ...(cap === '0' ? [] : [`--max-concurrent-requests=${cap}`]),
  ];
  const words = ['up', ...flags, '--', template, ...[...counts].map(([kind, count]) => `${kind}=${count}`)];
  return { words, bearsLosses: true };
}

export function stop(context: Context): Translation {
  const { name } = context;
  return { words: ['destroy', name, ...passed(context, 'force')], question: `Destroy ${name}?` };
}

export function pause(context: Context): Translation {
  const { name } = context;
  return { words: ['power', 'off', name, ...passed(context, 'force')], question: `Pause ${name}?` };
}

export function resume({ name }: Context): Translation {
  return { words: ['power', 'on', name] };
}

export async function resize(context: Context): Promise<Translation> {
  const { name, values, engine, session, shell } = context;
  const [added, removed] = [countsOf(context, 'add'), countsOf(context, 'remove')];
  const [template, own] = [values.get('template'), (await engine.readCluster(session, name)).template.name];
  if (template === own) shell.output.note(`--template has no effect here: ${name} knows its template.`, 'faint');
  else if (template)
    throw new MusterError(
      'usage',
      `${name} grows by its own template, ${own}, and not by ${template}. Leave --template out.`,
    );
  const counts = [...new Set([...added.keys(), ...removed.keys()])].map((kind) => {
    const change = (added.get(kind) ?? 0) - (removed.get(kind) ?? 0);
    return `${kind}=${change < 0 ? '' : '+'}${change}`;
  });
  return {
    // With no counts, ElastiCluster starts the nodes that are missing.
    words: [counts.length > 0 ? 'scale' : 'up', name, ...counts, ...passed(context, 'no-setup', 'force')],
    question: removed.size > 0 ? `Resize ${name}?` : undefined,
  };
}

export async function removeNode(context: Context): Promise<Translation> {
  const { name, args, engine, session } = context;
  const [, node = ''] = args;
  // `rm` would take a kind's name for all of its nodes, and a node that is not there for a success.
  const { nodes } = await engine.surveyCluster(session, await engine.readCluster(session, name));
  if (!nodes.some((candidate) => candidate.name === node))
    throw new MusterError('usage', `${name} has no node named ${node}. See \`elasticluster list-nodes ${name}\`.`);
  return { words: ['rm', `${name}/${node}`, ...passed(context, 'no-setup', 'force')], question: `Remove ${node}?` };
}

export function setup({ name, args }: Context): Translation {
  return { words: ['setup', name, ...args.slice(1).map((word) => `--ansible-arg=${word}`)] };
}

/** The words may be the program's own options, as in `ssh NAME -- -L 8080:localhost:80`. */
export function connect(program: 'ssh' | 'sftp', { name, args, values }: Context): Translation {
  const [node, words] = [values.get('node'), args.slice(1)];
  const adjust = (result: Result): Result => {
    if (result.kind !== 'program') return result;
    // Muster's arguments end with `--` and the host. ssh reads options after the host too, and sftp only before it.
    const [options, host] = [result.program.args.slice(0, -2), result.program.args.slice(-1)];
    const all = program === 'ssh' ? [...options, ...host, ...words] : [...options, ...words, ...host];
    return { ...result, program: { ...result.program, args: all } };
  };
  return { words: [program, node ? `${name}/${node}` : name], adjust };
}
