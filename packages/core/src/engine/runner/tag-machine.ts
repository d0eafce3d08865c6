import { isTransient, messageOf, toFault } from '../../base/errors.ts';
import { backOff } from './machine-poller.ts';
import { journalled, type Run } from './run.ts';

const mostTries = 5;

/** Makes one call on a machine's tags, again if it fails in passing. Returns why it failed, or null. */
export async function tagMachine(
  run: Run,
  action: 'relabel' | 'claim',
  id: string,
  send: () => Promise<void>,
): Promise<string | null> {
  const { provider, clock, signal, pacer } = run;
  for (let tries = 1; ; tries++) {
    try {
      await pacer.turn('label', 1);
      await journalled(run, { action, ids: [id] }, async () => {
        await send();
        return [{ status: 'accepted', id }];
      });
      return null;
    } catch (error) {
      signal.throwIfAborted();
      if (!isTransient(toFault(error)) || tries === mostTries) return messageOf(error);
      await clock.sleep(backOff(provider.traits.pollMs, tries), signal);
    }
  }
}
