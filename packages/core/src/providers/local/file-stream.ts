import { createWriteStream, openSync, type WriteStream } from 'node:fs';

/** The file exists on return. A stream that opens it later could do so after a failed copy has been cleared away. */
export function streamTo(file: string): WriteStream {
  return createWriteStream(file, { fd: openSync(file, 'w', 0o600), flush: true });
}
