import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import type { Readable } from 'node:stream';
import { MusterError } from '../base/errors.ts';
import { formatDuration, lastLine, printable } from '../base/wording.ts';
import type { Node } from '../model/node.ts';
import { rootCommand } from './as-root.ts';
import type { SshClient } from './client.ts';
import type { RemoteResult, RootShell } from './contract.ts';

/** sudo drops the variable. */
const command = `${rootCommand(['sh', '-s'])} "$SSH_CONNECTION"`;

class ShellEnded extends Error {}

export async function withRootShell<T>(
  client: SshClient,
  node: Node,
  signal: AbortSignal,
  work: (shell: RootShell) => Promise<T>,
): Promise<T> {
  const over = new AbortController();
  let working: Promise<T> | undefined;
  const input = (child: ChildProcessWithoutNullStreams): void => {
    working = work(shellOf(child, over)).finally(() => child.stdin.end());
    working.catch(() => undefined);
  };
  const bounds = { input, signal: AbortSignal.any([signal, over.signal]), mostBytes: 4096 };
  // Work that waits for something else must not outlive its login unseen.
  const { code, stderr } = await client.run(node, command, bounds).finally(() => working?.catch(() => undefined));
  try {
    if (!working) throw new ShellEnded();
    return await working;
  } catch (error) {
    if (!(error instanceof ShellEnded)) throw error;
    if (code === 255) throw new MusterError('unavailable', 'The connection was lost.');
    const said = printable(lastLine(stderr)) || `It ended with ${code}.`;
    throw new MusterError(
      'invalid',
      `The login could not run a shell as root, which needs sudo with no password: ${said}`,
    );
  }
}

function shellOf(child: ChildProcessWithoutNullStreams, over: AbortController): RootShell {
  const mark = `muster-${randomBytes(8).toString('hex')}`;
  const [nextOut, nextErr] = [readerOf(child.stdout, mark), readerOf(child.stderr, mark)];
  return {
    async run(script, timeoutMs): Promise<RemoteResult> {
      const late = new MusterError('unavailable', `It did not answer in ${formatDuration(timeoutMs)}.`);
      const timer = setTimeout(() => over.abort(late), timeoutMs);
      child.stdin.write(
        `muster_connection=$1; (\n${script}\n) </dev/null; printf '\\n%s %s\\n' ${mark} $?; printf '\\n%s 0\\n' ${mark} >&2\n`,
      );
      try {
        const [out, err] = await Promise.all([nextOut(), nextErr()]);
        return { code: out.code, stdout: out.text, stderr: err.text };
      } finally {
        clearTimeout(timer);
      }
    },
  };
}

/** Returns a function that reads up to the next line with the mark, which has an exit code. */
function readerOf(stream: Readable, mark: string): () => Promise<{ text: string; code: number }> {
  const pattern = new RegExp(`\\n${mark} (\\d+)\\n`);
  const decoder = new TextDecoder();
  let [text, hasEnded] = ['', false];
  let wake = (): void => undefined;
  stream.on('data', (chunk: Buffer) => {
    text += decoder.decode(chunk, { stream: true });
    wake();
  });
  stream.on('close', () => {
    hasEnded = true;
    wake();
  });
  const news = (): Promise<void> => new Promise((resolve) => (wake = resolve));
  return async () => {
    for (;;) {
      const match = pattern.exec(text);
      if (match) {
        const read = { text: text.slice(0, match.index), code: Number(match[1]) };
        text = text.slice(match.index + match[0].length);
        return read;
      }
      if (hasEnded) throw new ShellEnded();
      await news();
    }
  };
}
