import pLimit from 'p-limit';
import { messageOf } from '../../model/errors.ts';
import { formatNodes } from '../../model/names.ts';
import { unlessAborted } from '../abandon.ts';
import type { Driven } from '../drive.ts';
import type { Run } from '../run.ts';

const atOnce = 8;

/** Gives machines their own names in the cloud's console. Nothing depends on those, so a failure is only a warning. */
export async function labelMachines(run: Run, nodes: readonly Driven[]): Promise<void> {
  const label = run.provider.label?.bind(run.provider);
  if (!label || nodes.length === 0) return;
  const ids = new Set(nodes.map((node) => node.id));
  const machines = (await run.lookout.current()).filter(
    ({ id, labelled, state }) => ids.has(id) && !labelled && state !== 'gone',
  );

  const errors = await pLimit(atOnce).map(machines, async (machine) => {
    if (run.signal.aborted) return null;
    return unlessAborted(label(run.cluster, machine), run.signal).then(() => null, messageOf);
  });
  run.signal.throwIfAborted();
  const unnamed = machines.filter((_, index) => errors[index] !== null);
  if (unnamed.length === 0) return;
  const message = `${formatNodes(unnamed)} could not be given a name in the cloud's console. ${errors.find(Boolean)}`;
  run.record({ type: 'warning', message });
}
