// QEMU's user network passes a connection to its own addresses on to this computer's loopback, and has no option against that.

/** Where each lies in an Ethernet frame that holds IPv4. */
const offsets = { macAddress: 2, type: 12, header: 14, protocol: 23, destination: 30 };
const [ipv4, tcp, udp] = [0x0800, 6, 17];
const [syn, ack] = [0x02, 0x10];
/** DNS and DHCP, which the user network serves. */
const servedPorts = [53, 67];

/** Whether a node's frame to its gateway would open a connection to this computer's loopback. Replies to forwarded SSH do not. */
export function opensLoopback(frame: Buffer): boolean {
  if (frame.length < offsets.destination + 4 || frame.readUInt16BE(offsets.type) !== ipv4) return false;
  const destination = frame.readUInt32BE(offsets.destination);
  // The user network's MAC addresses end in its IP addresses, and the broadcast ones match each other too.
  const isOwn = destination === frame.readUInt32BE(offsets.macAddress);
  if (!isOwn && ![0, 127].includes(destination >>> 24)) return false;
  const segment = frame.subarray(offsets.header + 4 * (frame.readUInt8(offsets.header) & 0x0f));
  if (segment.length >= 4 && servedPorts.includes(segment.readUInt16BE(2))) return false;
  const [protocol, flags = 0] = [frame[offsets.protocol], segment[13]];
  return protocol === udp || (protocol === tcp && (flags & (syn | ack)) === syn);
}
