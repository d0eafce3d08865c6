import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type Accelerator, requireQemu } from '../../../base/qemu.ts';
import { outputOf, ProgramFailure } from '../../../base/tethered.ts';
import { formatDuration } from '../../../base/wording.ts';
import type { InstallerConsole } from './console.ts';
import { diskName, type InstallerMachine, installing, qemuArguments } from './machine.ts';

export interface InstallerRun extends InstallerMachine {
  folder: string;
  signal: AbortSignal;
  patienceMs: number;
}

/** For the rest of a message that has begun to tell of trouble. */
const lastWordsMs = 200;
/** Under a KVM that works, a kernel prints within a second or two. */
const firstWordsMs = 30_000;

/** Runs the machine until it ends or must be ended. Gives what went wrong, if anything did. */
export async function runInstaller(
  run: InstallerRun,
  accelerator: Accelerator,
  screen: InstallerConsole,
): Promise<string | undefined> {
  const stop = new AbortController();
  const writtenAt = (): number | undefined => statSync(join(run.folder, diskName), { throwIfNoEntry: false })?.mtimeMs;
  // Counted in ticks and not by the clock, so that a laptop may sleep meanwhile.
  const ticks = 10;
  let [idle, written] = [0, writtenAt()];
  const watchdog = setInterval(() => {
    const now = writtenAt();
    [idle, written] = [now === written ? idle + 1 : 0, now];
    if (idle >= ticks) stop.abort();
  }, run.patienceMs / ticks);
  const mute = accelerator === 'tcg' ? undefined : setTimeout(() => stop.abort(), firstWordsMs);
  let ending: NodeJS.Timeout | undefined;
  try {
    const signal = AbortSignal.any([run.signal, stop.signal]);
    for await (const chunk of outputOf(requireQemu('x86_64', installing), qemuArguments(run, accelerator), {
      signal,
      cwd: run.folder,
    })) {
      idle = 0;
      clearTimeout(mute);
      screen.take(chunk);
      if (screen.trouble) ending ??= setTimeout(() => stop.abort(), lastWordsMs);
    }
  } catch (error) {
    run.signal.throwIfAborted();
    if (error instanceof ProgramFailure) return `QEMU failed (${error.message})`;
    if (!stop.signal.aborted) throw error;
    return screen.trouble ?? `The installer neither printed nor wrote anything for ${formatDuration(run.patienceMs)}`;
  } finally {
    clearInterval(watchdog);
    clearTimeout(ending);
    clearTimeout(mute);
    screen.end();
  }
  return screen.trouble ?? (screen.finished ? undefined : 'The installer ended before it had finished');
}
