import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { stop } from './openssh.ts';

/** Listens on a free port of loopback until the signal aborts, and gives each connection a tunnel of its own. */
export async function listenFor(tunnel: () => ChildProcessWithoutNullStreams, signal: AbortSignal): Promise<number> {
  signal.throwIfAborted();
  const open = new Set<() => void>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const child = tunnel();
    const end = (): void => {
      open.delete(end);
      socket.destroy();
      stop(child);
    };
    open.add(end);
    child.on('error', end).stderr.resume();
    child.on('close', () => socket.destroySoon());
    socket.on('error', end).on('close', end).pipe(child.stdin);
    child.stdout.pipe(socket);
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', signal }), 'listening', { signal });
  signal.addEventListener('abort', () => open.forEach((end) => end()));
  const address = server.address();
  if (address === null || typeof address === 'string') throw new Error('the tunnel has no port');
  return address.port;
}
