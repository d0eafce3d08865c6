import { logReport } from '../../report/operation.ts';
import type { Handler } from '../command.ts';
import { findOperation } from '../lookup.ts';

export const logs: Handler = async (session, { args: [id = ''], switches }) => {
  const found = findOperation(session, id);
  if (switches.has('follow')) return { kind: 'follow', id };
  const reader = session.store.journalReader(id);
  return { kind: 'report', report: logReport(reader.read() ?? found, reader.entries) };
};
