import type { Fault, Line } from '@muster/core';
import { canAsk, confirm, type Question } from './confirm.ts';
import type { Output } from './output.ts';

/** Shows plans and asks, unless --yes or --plan has answered. Returns why not to go on, which has been said, or null. */
export async function seekConsent(
  output: Output,
  plans: Line[],
  question: Question,
  switches: ReadonlySet<string>,
): Promise<Fault | null> {
  output.result(plans);
  if (switches.has('yes') || switches.has('plan')) return null;
  const decline = (kind: Fault['kind'], message: string): Fault => {
    output.note(message);
    return { kind, message };
  };
  if (!canAsk())
    return decline(
      'usage',
      'Nothing was changed, because there is no terminal to ask for confirmation. Add --yes to go ahead.',
    );
  if (output.json || !process.stdout.isTTY) output.aside(plans);
  return (await confirm(question)) ? null : decline('refused', 'Nothing was changed.');
}
