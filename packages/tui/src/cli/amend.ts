import { type Amendment, amendmentJson, describeAmendment, type Fault, paragraph, toFault } from '@muster/core';
import { seekConsent } from './consent.ts';
import { exitCodeOfError, exitCodes } from './exit-codes.ts';
import type { Opened, Shell } from './shell.ts';

/** Shows a change to the store alone, asks, and makes it. Returns the exit code. */
export async function amend(
  { output }: Shell,
  { engine, session }: Opened,
  amendment: Amendment,
  switches: ReadonlySet<string>,
): Promise<number> {
  const end = (error?: Fault): number => {
    output.value({ plans: [amendmentJson(amendment)], operations: [], error });
    return error ? exitCodeOfError(error.kind) : exitCodes.done;
  };
  if (amendment.changes.length === 0) {
    output.result(paragraph(`${amendment.result} Nothing to change.`));
    return end();
  }
  const refusal = await seekConsent(output, describeAmendment(amendment), 'Go ahead?', switches);
  if (refusal) return end(refusal);
  try {
    if (switches.has('plan')) {
      engine.saveAmendment(session, amendment);
      output.result([[], ...paragraph(`Nothing was changed. To go ahead: muster apply ${amendment.id}`)]);
    } else {
      output.result(paragraph(await engine.amend(session, amendment), 'good'));
    }
    return end();
  } catch (error) {
    output.note(toFault(error).message, 'bad');
    return end(toFault(error));
  }
}
