import pLimit from 'p-limit';
import type { CfnStack } from '../cloudformation/lookup.ts';
import { stableStatus } from '../cloudformation/wait.ts';

/** CloudFormation throttles at a few calls a second, and a first listing may ask about every stack. */
const mostAtOnce = 4;

/** Asks about a stack that is in a stable state only once, until it changes. */
export function whileUnchanged<T>(ask: (stack: CfnStack) => Promise<T>): (stack: CfnStack) => Promise<T> {
  const answers = new Map<string, { version: string; answer: T }>();
  const inTurn = pLimit(mostAtOnce);
  return async (stack) => {
    const known = answers.get(stack.id);
    if (known?.version === stack.version) return known.answer;
    const answer = await inTurn(() => ask(stack));
    if (stableStatus.test(stack.status)) answers.set(stack.id, { version: stack.version, answer });
    else answers.delete(stack.id);
    return answer;
  };
}
