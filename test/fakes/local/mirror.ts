import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, statSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { Lifetime } from '../../support/sandbox.ts';

const rocky = 'Rocky-9-GenericCloud-Base.latest.x86_64.qcow2';
const other = (length: number) => '0'.repeat(length);

/** Each maker's file, its list of checksums, and how that list is written. */
const makers: Record<string, [string, string, string, (digest: string, file: string) => string]> = {
  'debian-12': [
    'debian-12-genericcloud-amd64.qcow2',
    'SHA512SUMS',
    'sha512',
    (sum, file) => `${other(128)}  ${file}.json\n${sum}  ${file}\n`,
  ],
  'debian-13': ['debian-13-genericcloud-amd64.qcow2', 'SHA512SUMS', 'sha512', (sum, file) => `${sum}  ${file}\n`],
  'ubuntu-24.04': [
    'ubuntu-24.04-server-cloudimg-amd64.img',
    'SHA256SUMS',
    'sha256',
    (sum, file) => `${other(64)} *other.img\n${sum} *${file}\n`,
  ],
  'rocky-9': [rocky, `${rocky}.CHECKSUM`, 'sha256', (sum, file) => `# ${file}: 1 bytes\nSHA256 (${file}) = ${sum}\n`],
};

/** Serves one disk as every published image. As Debian's server does, it redirects a request for one. */
export async function startMirror(lifetime: Lifetime, disk: string) {
  const mirror = {
    url: '',
    /** The images that have been fetched, in order. */
    fetched: [] as string[],
    /** Answers in place of the disk. */
    fault: undefined as ((response: ServerResponse) => unknown) | undefined,
  };
  const server = createServer(async (request, response) => {
    const [, name, path, redirected] = request.url!.split('/');
    const [file, list, algorithm, write] = makers[name] ?? [];
    if (path === list) {
      const hash = createHash(algorithm);
      await pipeline(createReadStream(disk), hash);
      return response.end(write(hash.digest('hex'), file));
    }
    if (path !== file) return response.writeHead(404).end();
    if (!redirected) return response.writeHead(302, { location: `${request.url}/nearby` }).end();
    if (mirror.fault) return mirror.fault(response);
    mirror.fetched.push(name);
    return createReadStream(disk).pipe(response.writeHead(200, { 'content-length': statSync(disk).size }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  lifetime.after(() => server.close().closeAllConnections());
  mirror.url = `http://127.0.0.1:${(server.address() as any).port}`;
  return mirror;
}
