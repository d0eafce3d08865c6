import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { sockets } from './sockets.ts';
import { serveSwitch } from './switch.ts';

const [broadcast, ofGateway] = ['ffffffffffff', '52550a000001'];

function aFrame(to: string, from: string, payload: string): Buffer {
  const body = Buffer.concat([Buffer.from(to + from, 'hex'), Buffer.from(payload)]);
  const length = Buffer.alloc(4);
  length.writeUInt32BE(body.length);
  return Buffer.concat([length, body]);
}

/** One end of a link, as QEMU offers it. */
async function anEnd(path: string) {
  const server = createServer().listen(path);
  const [socket] = (await once(server, 'connection')) as [Socket];
  server.close();
  const end = { socket, got: Buffer.alloc(0), due: Buffer.alloc(0) };
  socket.on('data', (chunk) => (end.got = Buffer.concat([end.got, chunk])));
  return end;
}

test("frames reach only their own node or the sender's gateway, however they are cut up", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'muster-test-'));
  t.after(() => rmSync(folder, { recursive: true }));
  process.chdir(folder);
  const starting = [4, 5, 6].map(async (number) => {
    mkdirSync(`vm-${number}`);
    const [node, gateway] = await Promise.all(Object.values(sockets).map((name) => anEnd(`vm-${number}/${name}`)));
    return { mac: `52540a00000${number}`, node, gateway };
  });
  const served = serveSwitch(true);
  const machines = await Promise.all(starting);
  const ends = machines.flatMap(({ node, gateway }) => [node, gateway]);

  async function send(from: (typeof ends)[number], frame: Buffer, cut: number, receivers: typeof ends) {
    for (const receiver of receivers) receiver.due = Buffer.concat([receiver.due, frame]);
    from.socket.write(frame.subarray(0, cut));
    await setImmediate();
    from.socket.write(frame.subarray(cut));
    while (ends.some(({ got, due }) => got.length < due.length)) await setImmediate();
  }
  for (const one of machines) {
    const others = machines.flatMap((other) => (other === one ? [] : other.node));
    await send(one.node, aFrame(broadcast, one.mac, 'who has'), 0, [one.gateway, ...others]);
  }
  const draw = fc.tuple(fc.nat(2), fc.nat(3), fc.string({ maxLength: 1500, size: 'max' }), fc.nat(40));
  for (const [index, way, payload, cut] of fc.sample(draw, { seed: 1, numRuns: 200 })) {
    const [{ mac, node, gateway }, peer] = [machines[index], machines[(index + way) % 3]];
    if (way === 0) await send(node, aFrame(ofGateway, mac, payload), cut, [gateway]);
    else if (way === 3) await send(gateway, aFrame(broadcast, ofGateway, payload), cut, [node]);
    else await send(node, aFrame(peer.mac, mac, payload), cut, [peer.node]);
  }
  for (const { got, due, socket } of ends) {
    assert.ok(got.equals(due));
    socket.destroy();
  }
  await served;
});
