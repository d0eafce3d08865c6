import { type Fault, MusterError, toFault } from '../../../model/errors.ts';
import { whyUnusable } from '../../../model/config.ts';
import { paragraph } from '../../../report/layout.ts';
import { stackDetails, stackJson, stackTable } from '../../../report/stack.ts';
import { type StackView, surveyStack, surveyStacks } from '../../../watch/stacks.ts';
import { findSites } from '../../../watch/survey.ts';
import type { Handler } from '../../command.ts';
import { findStack } from '../../lookup.ts';

export const ls: Handler = async (session) => {
  const { sites, unreadable } = findSites(session);
  const unusable = whyUnusable(session.config());
  if (unusable !== null && sites.length === 0) throw new MusterError('config', unusable);

  const errors: (Fault & { cloud: string | null })[] = unreadable.map((fault) => ({ cloud: null, ...fault }));
  const listed = await Promise.all(
    sites.map((site) =>
      surveyStacks(session, site, (error) => errors.push({ cloud: site.cloud.name, ...toFault(error) })),
    ),
  );
  // Two clouds on one account list the same stacks.
  const stacks = [...new Map(listed.flat().map((stack): [string, StackView] => [stack.view.id, stack])).values()];
  const nothing = errors.length === 0 ? paragraph('No stacks. Deploy one with `muster stack deploy NAME FILE`.') : [];
  return {
    kind: 'report',
    report: {
      json: { stacks: stacks.map(stackJson), errors },
      lines: stacks.length > 0 ? stackTable(stacks, session.clock.now()) : nothing,
      warnings: errors.map(({ cloud, message }) => (cloud === null ? message : `${cloud}: ${message}`)),
      outcome: errors.length === 0 ? 'done' : errors.length < sites.length ? 'partial' : 'failed',
    },
  };
};

export const show: Handler = async (session, { args: [name = ''] }) => {
  const stack = await surveyStack(session, findStack(session, name));
  const lines = stackDetails(stack, session.clock.now());
  return { kind: 'report', report: { json: stackJson(stack), lines, warnings: [], outcome: 'done' } };
};
