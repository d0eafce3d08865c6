import { limitsOf, MusterError, type Result } from '@muster/core';
import type { Context, Given, Translation } from './verb.ts';

// From ElastiCluster's words to Muster's requests. Muster's commands check the kinds, the counts and the names.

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

export function nameToStart({ values, name }: Context): string {
  return values.get('name') || name;
}

export async function start(context: Context): Promise<Translation> {
  const { name: template, values, switches, session, storage, shell } = context;
  const name = nameToStart(context);
  const counts = countsOf(context, 'nodes');
  // A second cluster of that name would be paid for beside the first, and nobody is asked.
  const earlier = (await context.engine.leftBehind(storage, session.store)).get(name);
  if (earlier !== undefined) throw new MusterError('refused', earlier);
  const pools = (await session.store.clusters.get(name))?.template.pools ?? [];
  const ignored = pools.filter((pool) => counts.delete(pool.name));
  if (ignored.length > 0) shell.output.note(`--nodes has no effect, since ${name} exists. Use resize.`, 'faint');
  return {
    request: {
      command: 'up',
      template,
      ...(name !== template && { name }),
      counts: Object.fromEntries(counts),
      noSetup: switches.has('no-setup'),
    },
    limits: values.get('max-concurrent-requests') === '0' ? {} : limitsOf(context),
    bearsLosses: true,
  };
}

export function stop({ name, switches }: Context): Translation {
  return { request: { command: 'destroy', cluster: name, force: switches.has('force') }, question: `Destroy ${name}?` };
}

export function pause({ name, switches }: Context): Translation {
  return {
    request: { command: 'power', action: 'off', targets: [name], force: switches.has('force') },
    question: `Pause ${name}?`,
  };
}

export function resume({ name }: Context): Translation {
  return { request: { command: 'power', action: 'on', targets: [name] } };
}

export async function resize(context: Context): Promise<Translation> {
  const { name, values, switches, engine, session, shell } = context;
  const [added, removed] = [countsOf(context, 'add'), countsOf(context, 'remove')];
  const [template, own] = [values.get('template'), (await engine.readCluster(session, name)).template.name];
  if (template === own) shell.output.note(`--template has no effect here: ${name} knows its template.`, 'faint');
  else if (template)
    throw new MusterError(
      'usage',
      `${name} grows by its own template, ${own}, and not by ${template}. Leave --template out.`,
    );
  const noSetup = switches.has('no-setup');
  const kinds = [...added.keys(), ...removed.keys()];
  // With no counts, ElastiCluster starts the nodes that are missing.
  if (kinds.length === 0) return { request: { command: 'up', template: name, noSetup } };
  const counts = Object.fromEntries(kinds.map((kind) => [kind, (added.get(kind) ?? 0) - (removed.get(kind) ?? 0)]));
  return {
    request: { command: 'scale', cluster: name, counts, relative: true, noSetup, force: switches.has('force') },
    question: removed.size > 0 ? `Resize ${name}?` : undefined,
  };
}

export async function removeNode(context: Context): Promise<Translation> {
  const { name, args, switches, engine, session } = context;
  const [, node = ''] = args;
  // `rm` would take a kind's name for all of its nodes, and a node that is not there for a success.
  const { nodes } = await engine.surveyCluster(session, await engine.readCluster(session, name));
  if (!nodes.some((candidate) => candidate.name === node))
    throw new MusterError('usage', `${name} has no node named ${node}. See \`elasticluster list-nodes ${name}\`.`);
  return {
    request: {
      command: 'rm',
      targets: [`${name}/${node}`],
      noSetup: switches.has('no-setup'),
      force: switches.has('force'),
    },
    question: `Remove ${node}?`,
  };
}

export function setup({ name, args }: Context): Translation {
  return { request: { command: 'setup', cluster: name, ansibleArgs: args.slice(1) } };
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
  return { request: { command: program, target: node ? `${name}/${node}` : name }, adjust };
}
