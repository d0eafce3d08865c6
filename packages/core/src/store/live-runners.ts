import { isHeld } from './file-lock.ts';
import { Folder } from './folder.ts';
import { parseLine } from './journal.ts';
import { linesFrom, withFile } from './log-file.ts';

/** The process ids of the runners at work in a local store, read without waiting. */
export function liveRunnersIn(home: string): number[] {
  const journals = new Folder(home, 'journals');
  return journals.entries().flatMap((name) => {
    const lines = withFile(journals.file(name), (fd) => (isHeld(fd) ? linesFrom(fd, 0).lines : [])) ?? [];
    const last = lines.map(parseLine).findLast((entry) => entry?.type === 'started' || entry?.type === 'ended');
    return last?.type === 'started' && last.pid > 0 ? last.pid : [];
  });
}
