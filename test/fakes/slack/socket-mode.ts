import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { Server } from 'node:http';
import { WebSocket, WebSocketServer } from 'ws';
import type { Envelope } from './signed-http.ts';
import { identity } from './workspace.ts';

export function createSocketMode(server: Server) {
  const listener = new WebSocketServer({ server, path: '/link' });
  const events = new EventEmitter().setMaxListeners(0);
  // A socket that is being closed may still carry acknowledgements, but gets nothing new.
  const usable = new Set<WebSocket>();
  let connections = 0;

  listener.on('connection', (socket: WebSocket) => {
    connections += 1;
    usable.add(socket);
    const pings = setInterval(() => socket.ping(), 2000).unref();
    socket.on('error', () => socket.terminate());
    socket.on('close', () => {
      clearInterval(pings);
      usable.delete(socket);
    });
    socket.on('message', (data: Buffer) => {
      const { envelope_id, payload } = JSON.parse(data.toString());
      events.emit(`ack ${envelope_id}`, payload);
    });
    const hello = { type: 'hello', num_connections: usable.size, connection_info: { app_id: identity.app } };
    socket.send(JSON.stringify(hello));
    events.emit('connected');
  });

  const newest = () => [...usable].findLast((socket) => socket.readyState === WebSocket.OPEN);

  async function connected() {
    if (newest()) return;
    await once(events, 'connected', { signal: AbortSignal.timeout(30_000) }).catch(() => {
      throw new Error('The bot opened no socket within 30 s.');
    });
  }

  async function send({ type, payload, retries }: Envelope, signal: AbortSignal) {
    const socket = newest();
    if (!socket) throw new Error('The bot has no socket open.');
    const envelope_id = randomUUID();
    const retry = { retry_attempt: retries, retry_reason: retries ? 'timeout' : '' };
    const accepts_response_payload = type !== 'events_api';
    socket.send(JSON.stringify({ envelope_id, type, payload, accepts_response_payload, ...retry }));
    const [ack] = await once(events, `ack ${envelope_id}`, { signal });
    // The client sends an empty object where HTTP would have an empty body.
    return { status: 200, ack: ack && Object.keys(ack).length > 0 ? ack : undefined };
  }

  function drop() {
    for (const socket of listener.clients) socket.terminate();
    usable.clear();
  }

  function refresh() {
    for (const socket of usable) {
      socket.send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }));
      setTimeout(() => socket.close(1001), 500).unref();
    }
    usable.clear();
  }

  return { connected, send, drop, refresh, connections: () => connections };
}

export type SocketMode = ReturnType<typeof createSocketMode>;
