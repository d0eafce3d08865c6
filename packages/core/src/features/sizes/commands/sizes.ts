import { MusterError, toFault } from '../../../base/errors.ts';
import { suggest } from '../../../base/suggest.ts';
import { readWish } from '../../../config/size.ts';
import type { Handler, Input } from '../../../engine/commands/command.ts';
import { requireConfig } from '../../../engine/plan/preflight.ts';
import type { CommandSession, Session } from '../../../engine/session.ts';
import { findSites } from '../../../engine/watch/survey.ts';
import { type Config, formatProblem, problemsOf, whyUnusable } from '../../../model/config.ts';
import type { SizeWish } from '../../../model/size-wish.ts';
import type { Cloud } from '../../../model/template.ts';
import { openSizing } from '../open.ts';
import { offerPrices } from '../prices.ts';
import { type CloudSizes, type SizesError, sizesReport } from '../report.ts';

/** A list that takes longer is still fetched, and the next command has it. */
const patienceMs = 8000;

export const sizes: Handler = async (session, { values, switches }) => {
  const wish = wishOf(values);
  const config = visibleConfig(session);
  const only = values.get('cloud');
  const errors = config.problems
    .filter(({ path }) => only === undefined && (path.length === 0 || path[0] === 'clouds'))
    .map((problem): SizesError => ({
      cloud: problem.path[1] ?? null,
      kind: 'config',
      message: formatProblem(problem),
    }));
  const answers = await Promise.all(
    chooseClouds(config, only).map((cloud) =>
      readCloud(session, cloud, wish).catch((error: unknown): SizesError => ({ cloud: cloud.name, ...toFault(error) })),
    ),
  );
  const clouds = answers.filter((answer) => 'offers' in answer);
  errors.push(...answers.filter((answer) => 'kind' in answer));
  return { kind: 'report', report: sizesReport({ wish, clouds, errors, showsAll: switches.has('all') }) };
};

/** A member sees only the clouds of their own templates and clusters, since a listing tells of an account's quotas. */
function visibleConfig(session: CommandSession): Config {
  const config = requireConfig(session);
  const unusable = whyUnusable(config);
  if (unusable !== null) throw new MusterError('config', unusable);
  if (!session.member) return config;
  const used = new Set([
    ...config.templates.flatMap(({ name, cloud }) => (session.seesTemplate(name) ? cloud : [])),
    ...findSites(session).sites.flatMap(({ cloud, clusters }) => (clusters.length > 0 ? cloud.name : [])),
  ]);
  return {
    ...config,
    clouds: config.clouds.filter(({ name }) => used.has(name)),
    problems: config.problems.filter(({ path: [key, name] }) => key !== 'clouds' || !name || used.has(name)),
  };
}

function wishOf(values: Input['values']): SizeWish {
  const { wish, problems } = readWish(Object.fromEntries([...values].filter(([flag]) => wishFlags.includes(flag))));
  if (problems.length === 0) return wish;
  throw new MusterError('usage', problems.map(({ path, message }) => `--${path.join()}: ${message}`).join('\n'));
}

const wishFlags = ['cpus', 'memory', 'gpu', 'gpus', 'arch'];

function chooseClouds(config: Config, only: string | undefined): Cloud[] {
  const chosen = config.clouds.filter(({ name }) => name === (only ?? name));
  if (only === undefined || chosen.length > 0) return chosen;
  const names = config.clouds.map(({ name }) => name);
  const problems = problemsOf(config, 'clouds', only).map(formatProblem);
  throw new MusterError('config', problems.join('\n') || `There is no cloud named ${only}. ${suggest(only, names)}`);
}

async function readCloud(session: Session, cloud: Cloud, wish: SizeWish): Promise<CloudSizes> {
  const sizing = await openSizing(session, cloud);
  const [{ offers, notes }, { withPrice, whyUnknown }] = await Promise.all([
    sizing.list({ wish }),
    offerPrices(session, cloud, patienceMs),
  ]);
  return { name: cloud.name, offers: offers.map(withPrice), notes, whyUnknown };
}
