import { isTransient, messageOf, toFault } from '../../base/errors.ts';
import { retry } from '../../base/retry.ts';
import { backOff } from './machine-poller.ts';
import { journalled, type Run } from './run.ts';

const mostTries = 5;

/** Makes one call on a machine's tags, and retries a transient failure. Returns why it failed, or null. */
export async function tagMachine(
  run: Run,
  action: 'relabel' | 'claim',
  id: string,
  send: () => Promise<void>,
): Promise<string | null> {
  const { provider, clock, signal, pacer } = run;
  const pauseMs = (round: number): number => backOff(provider.traits.pollMs, round + 1);
  const call = async (): Promise<null> => {
    await pacer.turn('label', 1);
    await journalled(run, { action, ids: [id] }, async () => {
      await send();
      return [{ status: 'accepted', id }];
    });
    return null;
  };
  return retry({ clock, signal, pauseMs, attempts: mostTries }, call, (error) => isTransient(toFault(error))).catch(
    (error: unknown) => {
      signal.throwIfAborted();
      return messageOf(error);
    },
  );
}
