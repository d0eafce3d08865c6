import { messageOf, type Operation, paragraph } from '@muster/core';
import { showProgress } from './progress.ts';
import type { Opened, Shell } from './shell.ts';

/** The operations that a command has started. A first Ctrl-C asks them to stop, and a second leaves them to it. */
export interface Started {
  ids: string[];
  add: (id: string) => Promise<void>;
  interrupted: AbortSignal;
  abandoned: AbortSignal;
}

export function stopOnInterrupt(shell: Shell, { engine, session }: Opened): Started {
  const ids: string[] = [];
  const [interrupted, abandoned] = [new AbortController(), new AbortController()];
  const stop = (id: string): Promise<void> =>
    engine
      .requestStop(session, id, 'interrupted')
      .catch((error: unknown) => shell.output.note(messageOf(error), 'bad'));
  shell.onInterrupt(() => {
    (interrupted.signal.aborted ? abandoned : interrupted).abort();
    for (const id of ids) void stop(id);
  });
  const add = async (id: string): Promise<void> => {
    ids.push(id);
    if (interrupted.signal.aborted) await stop(id);
  };
  return { ids, add, interrupted: interrupted.signal, abandoned: abandoned.signal };
}

/** Shows their progress and how each ended, and returns them as last seen. */
export async function followStarted(
  shell: Shell,
  opened: Opened,
  { ids, interrupted, abandoned }: Started,
  detach: boolean,
): Promise<Operation[]> {
  const { output } = shell;
  const operations = await showProgress(shell, opened, ids, {
    interrupted,
    leave: detach ? AbortSignal.abort() : abandoned,
  });
  for (const { id, state, message } of operations) {
    if (state === 'succeeded') output.result(paragraph(message ?? '', 'good'));
    else if (state === 'running')
      output.result(paragraph(`Operation ${id} is running. Follow it with: muster logs ${id} -f`));
    else output.note(message ?? state, state === 'partial' ? 'busy' : 'bad');
  }
  return operations;
}
