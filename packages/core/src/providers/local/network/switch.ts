import { readdirSync } from 'node:fs';
import { createConnection, type Socket } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { opensLoopback } from './loopback-filter.ts';
import { sockets } from './sockets.ts';

// A cluster's Ethernet switch, in a process of its own. QEMU has only a hub, on which a gateway would see the nodes'
// traffic to each other, and reset their connections.

/** Only ever imported on demand, so that in the bundle too this names a file that exports `serveSwitch`. */
export const moduleUrl: string = import.meta.url;

const scanMs = 250;
const mostIdleScans = 20;
/** Frames for a port that is this far behind are dropped. */
const mostQueuedBytes = 4 * 2 ** 20;
/** QEMU sends each frame after four bytes of length. The destination and the source come first in it. */
const [lengthBytes, macBytes] = [4, 6];
/** QEMU's user network has addresses that start with this. */
const gatewayPrefix = '5255';

interface Port {
  node: Socket;
  gateway: Socket;
  /** The address that its node last sent from. */
  mac?: string;
}

/** Connects the machines whose folders are in the working folder, and returns once none has run for some seconds. */
export async function serveSwitch(nat: boolean): Promise<void> {
  const ports = new Map<string, Port>();
  for (let idle = 0; idle < mostIdleScans; idle = ports.size > 0 ? 0 : idle + 1) {
    for (const entry of readdirSync('.', { withFileTypes: true }))
      if (entry.isDirectory() && !ports.has(entry.name)) connect(entry.name, ports, nat);
    await setTimeout(scanMs);
  }
}

function connect(machine: string, ports: Map<string, Port>, nat: boolean): void {
  const open = (name: string): Socket =>
    createConnection(`${machine}/${name}`)
      // A machine that is off refuses, and is tried again at the next scan.
      .on('error', () => undefined)
      .on('close', () => {
        port.node.destroy();
        port.gateway.destroy();
        if (ports.get(machine) === port) ports.delete(machine);
      });
  const port: Port = { node: open(sockets.node), gateway: open(sockets.gateway) };
  ports.set(machine, port);
  const toGateway = (frame: Buffer): void => {
    // Without NAT, the gateway refuses every connection by itself.
    if (!nat || !opensLoopback(frame.subarray(lengthBytes))) send(port.gateway, frame);
  };
  onFrames(port.gateway, (frame) => send(port.node, frame));
  onFrames(port.node, (frame) => {
    const macAt = (offset: number): string => frame.toString('hex', offset, offset + macBytes);
    const destination = macAt(lengthBytes);
    port.mac = macAt(lengthBytes + macBytes);
    if (destination.startsWith(gatewayPrefix)) return toGateway(frame);
    if (destination === 'ffffffffffff') toGateway(frame);
    const others = [...ports.values()].filter((other) => other !== port);
    const known = others.filter(({ mac }) => mac === destination);
    for (const { node } of known.length > 0 ? known : others) send(node, frame);
  });
}

function onFrames(socket: Socket, take: (frame: Buffer) => void): void {
  let rest: Buffer = Buffer.alloc(0);
  socket.on('data', (chunk: Buffer) => {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= lengthBytes) {
      const end = lengthBytes + rest.readUInt32BE(0);
      if (rest.length < end) break;
      take(rest.subarray(0, end));
      rest = rest.subarray(end);
    }
  });
}

function send(socket: Socket, frame: Buffer): void {
  if (socket.writable && socket.writableLength < mostQueuedBytes) socket.write(frame);
}
