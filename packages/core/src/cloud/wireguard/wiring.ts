import * as z from 'zod';
import { formatCidr, parseCidr } from '../../base/cidr.ts';

// These values are written into a script that root runs, so none may hold a quote, a `$` or a line's end.
export const keySchema = z.string().regex(/^[A-Za-z\d+/]{42}[AEIMQUYcgkosw048]=$/, 'is not a WireGuard key');

const range = z.string().refine((text) => {
  const parsed = parseCidr(text);
  return parsed !== null && parsed.bits > 0 && formatCidr(parsed) === text;
}, 'is not a range such as 10.1.0.0/16');

const port = z.int('is not a port').min(1, 'is not a port').max(65_535, 'is not a port');

const endpoint = z.string().refine((text) => {
  const [, address, number] = /^([\d.]+):(\d+)$/.exec(text) ?? [];
  return z.ipv4().safeParse(address).success && port.safeParse(Number(number)).success;
}, 'is not an address and port such as 192.0.2.1:51820');

const peer = z.object({
  publicKey: keySchema,
  ranges: z.array(range),
  endpoint: endpoint.optional(),
  label: z.string().regex(/^[\w .:/-]{0,200}$/, 'may hold only 200 letters, digits, spaces and _.:/-'),
});

export const wiringSchema = z.object({
  listenPort: port.optional(),
  localRange: range,
  peerToPeer: z.boolean(),
  // WireGuard would silently merge two peers of one key, and give a range to the last that names it.
  peers: z
    .array(peer)
    .refine((peers) => areDistinct(peers.map(({ publicKey }) => publicKey)), 'share a key')
    .refine((peers) => areDistinct(peers.flatMap(({ ranges }) => ranges)), 'share a range'),
});

function areDistinct(values: string[]): boolean {
  return new Set(values).size === values.length;
}
