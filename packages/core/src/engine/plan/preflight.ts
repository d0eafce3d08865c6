import { messageOf, MusterError } from '../../base/errors.ts';
import { allEnded } from '../../base/promises.ts';
import { suggest } from '../../base/suggest.ts';
import { readPublicKey } from '../../cloud/config/public-key.ts';
import { wouldBeRefused } from '../../cloud/findings.ts';
import { reviewFor } from '../../cloud/support.ts';
import type { Cluster } from '../../model/cluster.ts';
import { type Config, formatProblem, noConfig, problemsOf, whyUnusable } from '../../model/config.ts';
import { launchKeyOf } from '../../model/login-keys.ts';
import type { Cloud, Template } from '../../model/template.ts';
import { definitionOf } from '../../providers/registry.ts';
import type { Session } from '../session.ts';

export function requireConfig(session: Session): Config {
  const config = session.config();
  if (config.file === null) throw new MusterError('config', noConfig);
  return config;
}

export function findTemplate(config: Config, name: string): { template: Template; cloud: Cloud } {
  const template = config.templates.find((candidate) => candidate.name === name);
  const cloud = config.clouds.find((candidate) => candidate.name === template?.cloud);
  if (template && cloud) return { template, cloud };

  const own = problemsOf(config, 'templates', name);
  const ofClouds = own.some(({ path }) => path[2] === 'cloud')
    ? config.problems.filter(({ path }) => path[0] === 'clouds')
    : [];
  const problems = whyUnusable(config) ?? [...ofClouds, ...own].map(formatProblem).join('\n');
  const names = config.templates.map((candidate) => candidate.name);
  const unknown = [
    `There is no template named ${name}. ${suggest(name, names)}`,
    ...(names.length > 0 ? [] : config.problems.map(formatProblem)),
  ];
  throw new MusterError('config', problems || unknown.join('\n'));
}

export interface Preflight extends Pick<Cluster, 'account' | 'resolution' | 'publicKey'> {
  notes: string[];
}

/** Checks all that a template needs before anything is made: what is local first, and then the cloud, with `moreNotes` beside it. */
export async function preflight(
  session: Session,
  cloud: Cloud,
  template: Template,
  moreNotes: () => Promise<string[]> = async () => [],
): Promise<Preflight> {
  const definition = definitionOf(cloud.provider);
  const objections = reviewFor(definition, template).map(
    ({ path, message }) => `${[template.name, ...path].join('.')}: ${message}`,
  );
  if (objections.length > 0) throw new MusterError('config', objections.join('\n'));
  await requireSupported(session, cloud, template);

  const notes: string[] = [];
  let publicKey: string | null = null;
  try {
    publicKey = launchKeyOf(template) ?? readPublicKey(template);
  } catch (error) {
    if (!definition.simulated) throw error;
    notes.push(wouldBeRefused(messageOf(error)));
  }
  const provider = await session.clouds.open(cloud);
  const [account, resolved, more] = [provider.identify(), provider.resolve(template), moreNotes()];
  await allEnded<unknown>([account, resolved, more]);
  return {
    account: await account,
    publicKey,
    resolution: (await resolved).resolution,
    notes: [...(await resolved).notes, ...notes, ...(await more)],
  };
}

/** Refuses a template that asks a feature for what its cloud cannot do. */
export async function requireSupported({ registry }: Session, cloud: Cloud, template: Template): Promise<void> {
  for (const { checkTemplate } of await registry.hooks()) await checkTemplate?.(cloud, template);
}
