import { logReport, type OperationEvent } from '@muster/core';
import { lastValueFrom, tap } from 'rxjs';
import { exitCodeOfState } from './exit-codes.ts';
import type { Opened, Shell } from './shell.ts';

/** Prints a journal as it grows, and returns its operation's exit code. Ctrl-C ends the watching, not the operation. */
export async function followLog({ output }: Shell, { engine, session }: Opened, id: string): Promise<number> {
  const seen: OperationEvent['entries'][] = [];
  const print = ({ operation, entries }: OperationEvent): void => {
    seen.push(entries);
    output.result(logReport(operation, entries).lines);
  };
  const { operation } = await lastValueFrom(engine.followOperation(session, id).pipe(tap(print)));
  output.value(logReport(operation, seen.flat()).json);
  return exitCodeOfState(operation.state);
}
