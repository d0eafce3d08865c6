import { toFault } from '../../../base/errors.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { listingResult, sitesToList, withCloud } from '../../../engine/commands/listing.ts';
import { findStack } from '../lookup.ts';
import { stackDetails, stackJson, stackTable } from '../report.ts';
import { type StackView, surveyStack, surveyStacks } from '../survey.ts';

export const ls: Handler = async (session) => {
  const { sites, errors } = sitesToList(session);
  const listed = await Promise.all(
    sites.map((site) =>
      surveyStacks(session, site, (error) => errors.push({ cloud: site.cloud.name, ...toFault(error) })),
    ),
  );
  // Two clouds on one account list the same stacks.
  const stacks = [...new Map(listed.flat().map((stack): [string, StackView] => [stack.view.id, stack])).values()];
  return listingResult({
    json: { stacks: stacks.map(stackJson) },
    lines: stacks.length > 0 ? stackTable(stacks, session.clock.now()) : [],
    nothing: 'No stacks. Deploy one with `muster stack deploy NAME FILE`.',
    errors,
    warnings: errors.map(withCloud),
    anyListed: errors.length < sites.length,
  });
};

export const show: Handler = async (session, { args: [name = ''] }) => {
  const stack = await surveyStack(session, findStack(session, name));
  const lines = stackDetails(stack, session.clock.now());
  return { kind: 'report', report: { json: stackJson(stack), lines, warnings: [], outcome: 'done' } };
};
