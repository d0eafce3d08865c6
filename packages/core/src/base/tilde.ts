import { homedir } from 'node:os';

/** Expands a leading `~/`, as a shell would have. */
export function withHome(path: string): string {
  return path.replace(/^~(?=\/)/, () => homedir());
}
