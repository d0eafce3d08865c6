import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { inheritable } from './environment.ts';
import { MusterError } from './errors.ts';
import { lastLine } from './wording.ts';

// Descriptor 3 closes even if Muster is killed, and the watcher then ends the process group.
const tether = '(read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';

/** Its message is the program's own last line. */
export class ProgramFailure extends MusterError {
  readonly code: number | null;

  constructor(code: number | null, message: string) {
    super('usage', message);
    this.code = code;
  }
}

export interface Tethering {
  signal?: AbortSignal | undefined;
  cwd?: string;
}

/** What a program prints. It ends when the reader leaves off, when the signal aborts, and when Muster ends. */
export async function* outputOf(program: string, args: string[], { signal, cwd }: Tethering): AsyncGenerator<Buffer> {
  signal?.throwIfAborted();
  const child = spawn('/bin/sh', ['-c', tether, 'sh', program, ...args], {
    cwd,
    detached: true,
    env: { ...inheritable(process.env), LC_ALL: 'C' },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const [, stdout, stderr, lifeline] = child.stdio;
  const cut = (): void => void lifeline?.destroy();
  let complaints = '';
  stderr?.setEncoding('utf8').on('data', (text: string) => (complaints = (complaints + text).slice(-4000)));
  const closed = once(child.once('exit', cut), 'close');
  closed.catch(cut);
  signal?.addEventListener('abort', cut);
  try {
    yield* stdout ?? [];
    await closed;
  } finally {
    signal?.removeEventListener('abort', cut);
    cut();
    await closed;
  }
  signal?.throwIfAborted();
  if (child.exitCode === 0) return;
  const end = `${program} ended with ${child.signalCode ?? `status ${child.exitCode}`}`;
  throw new ProgramFailure(child.exitCode, lastLine(complaints) || end);
}

const longestLine = 65_536;

export async function* linesOf(output: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let rest = '';
  for await (const chunk of output) {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split('\n');
    rest = (lines.pop() ?? '').slice(-longestLine);
    yield* lines;
  }
  if (rest !== '') yield rest;
}
