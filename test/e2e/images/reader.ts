// Reads a disk in a process of its own, and prints the bytes that it gave and its own peak memory.
import { openDisk } from '../../../packages/core/src/features/images/disk/open.ts';

const [path, wanted] = process.argv.slice(2);
const disk = await openDisk(path, { scratch: process.env.SCRATCH! });
let bytes = 0;
if (wanted === 'qcow2') bytes = (await disk.asQcow2()).bytes;
else for await (const { data } of disk.blocks(2 ** 19)) bytes += data.length;
await disk.close();
console.log(JSON.stringify({ bytes, megabytes: process.resourceUsage().maxRSS / 1024 }));
