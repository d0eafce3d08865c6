import { createHash, scryptSync } from 'node:crypto';
import { MusterError } from '../../base/errors.ts';
import { readText } from '../../base/text-file.ts';
import type { DeployRequest } from '../../cloud/stacks.ts';
import type { CommandSession } from '../../engine/session.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Param, Stack } from '../../model/stack.ts';
import { fillTemplate, keysOf } from './fill.ts';
import { readIncluded, type Included } from './included.ts';
import { borrowOutputs } from './outputs.ts';
import { fromEnvironment, overlaid, variableOf } from './params.ts';

// ARM's own limit. CloudFormation's is lower.
const mostBytes = 4_000_000;

export interface Composition {
  request: DeployRequest;
  /** What may be stored. */
  stack: Stack;
  /** What may be shown: each value that is not secret. */
  shown: Map<string, string>;
  /** The secrets that were typed, which only memory holds. */
  typedSecrets: Param[];
  unused: string[];
  /** The paths of the files whose text went into the template. */
  files: string[];
}

/** Reads a template, and fills it from parameters, the environment and others' outputs. */
export async function compose(
  session: CommandSession,
  { name, cloud }: Pick<Cluster, 'name' | 'cloud'>,
  file: string,
  given: readonly Param[],
): Promise<Composition> {
  const source = { file, text: readTemplate(file) };
  const { dialect } = await session.clouds.stacks(cloud);
  const { placeholders, parameters, files } = keysOf(source, dialect);
  const included = readIncluded(file, files);
  const inEnvironment = [...placeholders, ...parameters.map((parameter) => parameter.name)]
    .filter((key) => fromEnvironment(key, process.env) !== undefined)
    .map((key): Param => ({ key, source: { kind: 'secret' } }));
  const params = overlaid(inEnvironment, given).toSorted((a, b) => a.key.localeCompare(b.key));

  const values = ownValues(name, params);
  const { values: borrowed, uses } = await borrowOutputs(session, params);
  for (const [key, value] of borrowed) values.set(key, value);
  for (const { key, text } of included) values.set(key, text);
  const { request, secretKeys, unused } = fillTemplate(source, dialect, { name, values });

  const isSecret = ({ key, source: { kind } }: Param): boolean => kind === 'secret' || secretKeys.includes(key);
  const valueOf = ({ key }: Param): string => values.get(key) ?? '';
  const used = params.filter(({ key }) => !unused.includes(key));
  const shown = new Map(used.filter((param) => !isSecret(param)).map((param) => [param.key, valueOf(param)]));
  const typedSecrets = used.filter((param) => isSecret(param) && param.source.kind === 'text');
  const digest = createHash('sha256')
    .update(JSON.stringify([source.text, [...shown], ...digestsOf(included, name)]))
    .digest('base64url');
  const kept = used.map((param): Param =>
    typedSecrets.includes(param) ? { key: param.key, source: { kind: 'secret' } } : param,
  );
  const stillUsed = uses.filter((use) => used.some(({ source }) => source.kind === 'output' && source.of === use.name));
  return {
    request: { ...request, secrets: [...request.secrets, ...used.filter(isSecret).map(valueOf).filter(Boolean)] },
    stack: { file, params: kept, digest, uses: stillUsed },
    shown,
    typedSecrets,
    unused,
    files: included.map((one) => one.file),
  };
}

/** A file may hold a password, and a slow digest is hard to guess from. */
function digestsOf(included: readonly Included[], salt: string): string[] {
  const texts = included.map(({ text }) => text);
  return texts.length > 0 ? [scryptSync(JSON.stringify(texts), salt, 16).toString('hex')] : [];
}

function readTemplate(file: string): string {
  const text = readText(file, mostBytes, (reason) => {
    return new MusterError('usage', `Cannot read the template ${file}: ${reason}`);
  });
  if (text !== null) return text;
  throw new MusterError('usage', `${file} is over 4 MB, the limit for a template. Check that it is the right file.`);
}

function ownValues(name: string, params: readonly Param[]): Map<string, string> {
  const values = new Map<string, string>();
  const lacking: string[] = [];
  for (const { key, source } of params) {
    if (source.kind === 'output') continue;
    const value = source.kind === 'text' ? source.value : fromEnvironment(key, process.env);
    if (value === undefined) lacking.push(key);
    else values.set(key, value);
  }
  if (lacking.length === 0) return values;
  throw new MusterError(
    'usage',
    `${name} needs ${lacking.join(' and ')} again, since Muster keeps no secret. Set ${lacking.map(variableOf).join(' and ')} in the environment.`,
  );
}

/** The request of a plan that is about to start, or null if its file or the outputs that it takes have changed. */
export async function recompose(
  session: CommandSession,
  cluster: Cluster,
  typedSecrets: readonly Param[] = [],
): Promise<DeployRequest | null> {
  if (!cluster.stack?.file) return null;
  const { file, params, digest } = cluster.stack;
  const { request, stack } = await compose(session, cluster, file, overlaid(params, typedSecrets));
  return stack.digest === digest ? request : null;
}
