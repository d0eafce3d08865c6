import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../../base/errors.ts';
import { nearest } from '../../../base/suggest.ts';
import { describePlace, isSamePlace } from '../../../engine/clouds.ts';
import type { Handler, Input, Proposals, Result } from '../../../engine/commands/command.ts';
import { findCluster } from '../../../engine/commands/lookup.ts';
import { expectPrices } from '../../../engine/cost/prices/fetch.ts';
import { extendedPlan, optionFlags, type PlanOptions, planOptionsOf } from '../../../engine/plan/extend.ts';
import type { Facts } from '../../../engine/plan/facts.ts';
import { requireLaunchable } from '../../../engine/plan/launchable.ts';
import { newRecord } from '../../../engine/plan/new-record.ts';
import { findTemplate, preflight } from '../../../engine/plan/preflight.ts';
import { finishedPlan, propose, toProposal } from '../../../engine/plan/propose.ts';
import { findingsOf } from '../../../engine/report/config.ts';
import type { CommandSession } from '../../../engine/session.ts';
import { withPickedRange } from '../../../model/link.ts';
import { isName, nameRule } from '../../../model/names.ts';
import type { Draft, Step } from '../../../model/plan.ts';
import type { LeaseRequest } from '../../../model/policy.ts';
import { checkLeftBehind, checkNameConflicts } from '../../adopt/index.ts';
import { leaseFlag, leaseRequestOf } from '../../leases/index.ts';
import { type CountRequest, parseCounts, withCounts } from '../../nodes/index.ts';
import { settleSizes, withSizesOf } from '../../sizes/index.ts';
import { afterDeadRunner } from '../dead-runner.ts';
import { planUp } from '../plan/up.ts';

interface Request {
  templateName: string;
  name: string;
  counts: CountRequest[];
  command: string;
  options: PlanOptions;
  update: boolean;
  newestImage: boolean;
  lease: LeaseRequest;
}

export const up: Handler = async (session, input) => {
  const { args, values, switches } = input;
  const [templateName = '', ...counts] = args;
  const name = values.get('name') ?? templateName;
  if (values.has('name') && !isName(name))
    throw new MusterError('usage', `${name} cannot be a cluster's name. ${nameRule}`);
  if (!session.sees(name)) throw new MusterError('refused', `You are not allowed to start a cluster named ${name}.`);
  const update = switches.has('update');
  const newestImage = switches.has('newest-image');
  if (newestImage && !update)
    throw new MusterError(
      'usage',
      '--newest-image is for a cluster that exists. Add --update, or leave it out: a new cluster gets the newest.',
    );
  const lease = leaseRequestOf(input);
  const command =
    [
      'up',
      ...args,
      ...(name === templateName ? [] : ['--name', name]),
      ...(update ? ['--update'] : []),
      ...(newestImage ? ['--newest-image'] : []),
      ...(switches.has('readmit-keys') ? ['--readmit-keys'] : []),
    ].join(' ') + leaseFlag(lease);
  const request = {
    templateName,
    name,
    counts: parseCounts(counts),
    command,
    update,
    newestImage,
    lease,
    options: { ...planOptionsOf(switches, true), prebuilds: true, makesFilesystems: true },
  };
  const current = update ? await afterDeadRunner(session, name) : session;
  if (current.snapshot.clusters.get(name)) return finish(current, request);
  const created = await create(current, request);
  return update ? inPlaceOfUpdate(current, created, switches) : created;
};

/** A plan's rights go by its origin, so one that starts a cluster has that of a plain `up`. */
function inPlaceOfUpdate({ snapshot, sees }: CommandSession, created: Proposals, given: Input['switches']): Proposals {
  const origin = { name: 'up', switches: [...given].filter((flag) => flag !== 'update' && flag !== 'newest-image') };
  const proposals = created.proposals.map(({ plan, ...proposal }) => {
    const { name } = plan.cluster;
    const meant = nearest(name, snapshot.clusters.keys().filter(sees));
    const note = `There is no cluster named ${name} to update, so this starts one.${meant ? ` Did you mean ${meant}?` : ''}`;
    return { ...proposal, plan: { ...plan, origin, notes: [note, ...plan.notes] } };
  });
  return { ...created, proposals };
}

async function create(
  session: CommandSession,
  { templateName, name, counts, command, options, lease }: Request,
): Promise<Proposals> {
  const config = session.config();
  const { template: written, cloud } = findTemplate(
    { ...config, templates: config.templates.filter((template) => session.seesTemplate(template.name)) },
    templateName,
  );
  if (!isName(name))
    throw new MusterError('usage', `${name} cannot be a cluster's name. Give it one with --name. ${nameRule}`);
  const sized = await settleSizes(session, cloud, withCounts(name, written, counts), { name });
  const settled = withSizesOf(written, sized.template);
  await expectPrices(session, cloud, settled);
  const unchecked = newRecord(session, name, cloud, settled);
  let placed = unchecked;
  for (const { completeRecord } of await session.registry.hooks())
    if (completeRecord) placed = await completeRecord(session, placed, options);
  const { template } = placed;
  const { notes, ...checked } = await preflight(session, cloud, withCounts(name, template, counts), () =>
    checkNameConflicts(session, unchecked),
  );
  const cluster = { ...placed, ...checked };
  const nothing = { cluster, inventory: { machines: [], networks: [] } };
  const draft = await finishedPlan(
    session,
    null,
    await extendedPlan(session, nothing, options, (facts) => planUp(facts, counts)),
    lease,
  );
  const doubles = await checkLeftBehind(session, cluster);
  const proposal = toProposal(
    { ...draft, notes: [...sized.notes, ...notes, ...draft.notes, ...doubles] },
    command + optionFlags(options),
    null,
  );
  const warnings = config.warnings.filter(({ path: [type, of] }) => of === (type === 'clouds' ? cloud : template).name);
  return { kind: 'proposals', proposals: [proposal], warnings: findingsOf({ ...config, warnings }) };
}

async function finish(
  session: CommandSession,
  { templateName, name, counts, command, options, update, newestImage, lease }: Request,
): Promise<Result> {
  const cluster = findCluster(session, name);
  const origin = cluster.template.name;
  if (templateName !== origin && templateName !== name) {
    throw new MusterError(
      'usage',
      `There is a cluster named ${name} already, from the template ${origin}. Choose another --name.`,
    );
  }
  const inConfig = session.config().templates.find((template) => template.name === templateName);
  const configured = session.config().clouds.find((cloud) => cloud.name === inConfig?.cloud);
  if (configured && !isSamePlace(configured, cluster.cloud)) {
    throw new MusterError(
      'usage',
      `${name} exists on ${describePlace(cluster.cloud)}, but the config now puts ${templateName} on ${describePlace(configured)}. ` +
        `Remove it first with \`muster destroy ${name}\`, or start another cluster with --name.`,
    );
  }
  if (update) {
    const { template: edited } = findTemplate(session.config(), origin);
    await expectPrices(session, cluster.cloud, edited);
    const { draftUpdate } = await import('./update.ts');
    const proposal = await propose(
      session,
      cluster,
      command + optionFlags(options),
      async (facts) => undestroyed(await draftUpdate(session, facts, { edited, counts, options, newestImage })),
      lease,
    );
    return { kind: 'proposals', proposals: [proposal], warnings: [] };
  }
  const differs =
    inConfig &&
    !isDeepStrictEqual(withSizesOf(withPickedRange(inConfig, cluster.template), cluster.template), cluster.template);
  const warning = `${name} keeps the template that it started with, which differs from ${templateName} in the config. Add --update to apply the edits, or --name for a new cluster.`;
  const planner = (facts: Facts): Draft => requireLaunchable(planUp(facts, counts));
  const proposal = await propose(
    session,
    cluster,
    command + optionFlags(options),
    async (facts) => undestroyed(await extendedPlan(session, facts, { ...options, thorough: true }, planner)),
    lease,
  );
  return { kind: 'proposals', proposals: [proposal], warnings: differs ? [warning] : [] };
}

/** `up` takes back a destroy that did not finish. That may have deleted a part of the network that no listing shows. */
function undestroyed(draft: Draft): Draft {
  const { destroying, ...cluster } = draft.cluster;
  if (!destroying) return draft;
  const repair: Step[] = cluster.adoptedFrom === 'machines' ? [] : [{ kind: 'prepare' }];
  const text = `keep ${cluster.name}, whose destroy did not finish`;
  return {
    ...draft,
    cluster,
    stages: draft.stages.length > 0 ? draft.stages : [repair],
    changes: [...draft.changes, { effect: 'change', subject: 'record', text }],
  };
}
