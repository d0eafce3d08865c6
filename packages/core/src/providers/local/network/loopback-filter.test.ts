import assert from 'node:assert/strict';
import { test } from 'node:test';
import { opensLoopback } from './loopback-filter.ts';

const [gateway, dns, broadcast] = ['52550a000001', '52550a000002', 'ffffffffffff'];

function aFrame(mac: string, address: string, port: number, tcpFlags?: number): Buffer {
  const frame = Buffer.alloc(54);
  frame.write(`${mac}52540a000004080045`, 'hex');
  frame[23] = tcpFlags === undefined ? 17 : 6;
  frame.set(address.split('.').map(Number), 30);
  frame.writeUInt16BE(port, 36);
  frame[47] = tcpFlags ?? 0;
  return frame;
}

test("a node opens no connection to this computer's loopback", () => {
  for (const frame of [
    aFrame(gateway, '10.0.0.1', 8888, 0x02),
    aFrame(gateway, '10.0.0.1', 8888, 0xc2),
    aFrame(gateway, '10.0.0.1', 11211),
    aFrame(dns, '10.0.0.2', 5432, 0x02),
    aFrame(gateway, '127.0.0.1', 5432, 0x02),
    aFrame(broadcast, '255.255.255.255', 11211),
  ])
    assert.ok(opensLoopback(frame), frame.toString('hex'));
});

test('forwarded SSH, DNS, DHCP, ARP and outbound traffic pass', () => {
  for (const frame of [
    aFrame(gateway, '10.0.0.1', 40000, 0x12),
    aFrame(gateway, '10.0.0.1', 40000, 0x18),
    aFrame(dns, '10.0.0.2', 53),
    aFrame(dns, '10.0.0.2', 53, 0x02),
    aFrame(broadcast, '255.255.255.255', 67),
    aFrame(broadcast, '255.255.255.255', 1).fill(6, 13, 14),
    aFrame(gateway, '203.0.113.7', 443, 0x02),
    aFrame(gateway, '203.0.113.7', 123),
    Buffer.alloc(14),
  ])
    assert.ok(!opensLoopback(frame), frame.toString('hex'));
});
