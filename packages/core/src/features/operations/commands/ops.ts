import { formatAge, formatDuration } from '../../../base/wording.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { findRecord } from '../../../engine/commands/lookup.ts';
import { paragraph, span, table } from '../../../engine/report/layout.ts';
import { operationJson } from '../../../engine/report/operation.ts';
import { stateTones } from '../../../engine/report/states.ts';
import { newestFirst, readOrSkip } from '../../../engine/watch/operations.ts';
import type { Operation } from '../../../model/operation.ts';

const mostListed = 100;

export const ops: Handler = async (session, { args: [cluster], switches }) => {
  const { store, sees, clock } = session;
  const operations: Operation[] = [];
  for (const id of await store.operationIds()) {
    if (operations.length === mostListed && !switches.has('all')) break;
    if (cluster !== undefined && (await store.clusterOf(id)) !== cluster) continue;
    const operation = await readOrSkip(store.journalReader(id));
    if (operation && sees(operation.cluster)) operations.push(operation);
  }
  // A cluster that has been destroyed still has its history.
  if (cluster !== undefined && operations.length === 0) findRecord(session, cluster);
  operations.sort(newestFirst);

  const now = clock.now();
  const rows = operations.map(({ id, state, command, actor, openedAt, startedAt, endedAt }) => [
    id,
    span(state, state === 'running' ? 'busy' : stateTones[state]),
    `${formatAge(now - openedAt)} ago`,
    formatDuration((endedAt ?? now) - startedAt),
    actor,
    command,
  ]);
  const lines =
    rows.length > 0 ? table(['OP', 'STATE', 'STARTED', 'TOOK', 'BY', 'COMMAND'], rows) : paragraph('No operations.');
  return {
    kind: 'report',
    report: { json: { operations: operations.map(operationJson) }, lines, warnings: [], outcome: 'done' },
  };
};
