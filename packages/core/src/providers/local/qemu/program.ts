import { text } from 'node:stream/consumers';
import { MusterError } from '../../../base/errors.ts';
import { type Architecture, requireQemu } from '../../../base/qemu.ts';
import { outputOf } from '../../../base/tethered.ts';

export const purpose = 'A local cluster';

const versions = new Map<string, Promise<string>>();

/** Returns its path. Network ports on Unix sockets came with QEMU 7.2. */
export async function requireRecentQemu(architecture: Architecture): Promise<string> {
  const program = requireQemu(architecture, purpose);
  const asked = versions.get(program) ?? text(outputOf(program, ['--version'], {}));
  versions.set(program, asked);
  const [version, major, minor] = /(\d+)\.(\d+)/.exec(await asked) ?? [];
  if (Number(major) * 100 + Number(minor) >= 702) return program;
  throw new MusterError('usage', `${purpose} needs QEMU 7.2 or later, and ${program} is ${version}. Upgrade it.`);
}
