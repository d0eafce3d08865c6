import { requireAccount } from '../../../engine/clouds.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { paragraph } from '../../../engine/report/layout.ts';
import { logLines } from '../../../engine/report/operation.ts';
import { findStack } from '../lookup.ts';

export const events: Handler = async (session, { args: [name = ''], switches }) => {
  const record = findStack(session, name);
  const { lastOperation: id, cloud } = record;
  if (switches.has('follow') && id !== null && (await session.store.isRunning(id))) return { kind: 'follow', id };

  requireAccount(record, await (await session.clouds.open(cloud)).identify());
  const all = await (await session.clouds.stacks(cloud)).events(record);
  const lines = logLines(all.map((event) => ({ type: 'stack', at: event.at, event })));
  const unwatched = switches.has('follow') && (await session.store.operation(id))?.state === 'interrupted';
  return {
    kind: 'report',
    report: {
      json: { events: all.map((event) => ({ ...event, at: new Date(event.at).toISOString() })) },
      lines: lines.length > 0 ? lines : paragraph(`${cloud.name} has no events of ${name}.`),
      warnings: unwatched ? [`Its operation was interrupted. Follow the rest with \`muster resume ${id}\`.`] : [],
      outcome: 'done',
    },
  };
};
