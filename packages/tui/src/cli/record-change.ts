import {
  type RecordChange,
  recordChangeJson,
  describeRecordChange,
  type Fault,
  paragraph,
  toFault,
} from '@muster/core';
import { seekConsent } from './consent.ts';
import { exitCodeOfError, exitCodes } from './exit-codes.ts';
import type { Opened, Shell } from './shell.ts';

/** Shows a change to the store alone, asks, and makes it. Returns the exit code. */
export async function applyRecordChange(
  { output }: Shell,
  { engine, session }: Opened,
  recordChange: RecordChange,
  switches: ReadonlySet<string>,
): Promise<number> {
  const end = (error?: Fault): number => {
    output.value({ plans: [recordChangeJson(recordChange)], operations: [], error });
    return error ? exitCodeOfError(error.kind) : exitCodes.done;
  };
  if (recordChange.changes.length === 0) {
    output.result(paragraph(`${recordChange.result} Nothing to change.`));
    return end();
  }
  const refusal = await seekConsent(output, describeRecordChange(recordChange), 'Go ahead?', switches);
  if (refusal) return end(refusal);
  try {
    if (switches.has('plan')) {
      await engine.saveRecordChange(session, recordChange);
      output.result([[], ...paragraph(`Nothing was changed. To go ahead: muster apply ${recordChange.id}`)]);
    } else {
      output.result(paragraph(await engine.applyRecordChange(session, recordChange), 'good'));
    }
    return end();
  } catch (error) {
    output.note(toFault(error).message, 'bad');
    return end(toFault(error));
  }
}
