import { execFileSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { MusterError } from './errors.ts';
import { findProgram } from './programs.ts';
import { printable } from './wording.ts';

export type Architecture = 'x86_64' | 'arm64';

/** `tcg` is QEMU's emulation. */
export type Accelerator = 'kvm' | 'hvf' | 'tcg';

export const hostArchitecture: Architecture = process.arch === 'arm64' ? 'arm64' : 'x86_64';

/** QEMU's own names for them. */
export const qemuTargets: Record<Architecture, string> = { x86_64: 'x86_64', arm64: 'aarch64' };

export function requireQemu(architecture: Architecture, purpose: string): string {
  const name = `qemu-system-${qemuTargets[architecture]}`;
  // Enterprise Linux has only this one, which is off the PATH.
  const ofRedHat = architecture === hostArchitecture ? findProgram('/usr/libexec/qemu-kvm') : undefined;
  return findProgram(name) ?? ofRedHat ?? missing(name, purpose, architecture);
}

export function requireQemuImg(purpose: string): string {
  return findProgram('qemu-img') ?? missing('qemu-img', purpose, hostArchitecture);
}

function missing(program: string, purpose: string, architecture: Architecture): never {
  const isArm = architecture === 'arm64';
  const commands = Object.entries({
    'apt-get': `sudo apt-get install qemu-utils ${isArm ? 'qemu-system-arm qemu-efi-aarch64' : 'qemu-system-x86'}`,
    dnf: `sudo dnf install qemu-img ${architecture === hostArchitecture ? 'qemu-kvm' : 'qemu'}`,
    pacman: `sudo pacman -S qemu-img qemu-system-${isArm ? 'aarch64' : 'x86'}`,
    brew: 'brew install qemu',
  });
  const own = commands.find(([manager]) => findProgram(manager));
  const fixes = (own ? [own] : commands).map(([, command]) => `\`${command}\``).join(' or ');
  throw new MusterError('usage', `${purpose} needs ${program}, which is not on the PATH. Install it with ${fixes}.`);
}

/** The fastest way to run a guest of this architecture here, unless MUSTER_ACCEL asks for emulation. */
export function acceleratorFor(architecture: Architecture): Accelerator {
  const asked = process.env.MUSTER_ACCEL;
  if (asked && asked !== 'tcg')
    throw new MusterError(
      'usage',
      `MUSTER_ACCEL is ${printable(asked)}. Set it to tcg to force emulation, or unset it.`,
    );
  if (asked || architecture !== hostArchitecture) return 'tcg';
  try {
    if (process.platform === 'darwin')
      return execFileSync('/usr/sbin/sysctl', ['-n', 'kern.hv_support']).includes('1') ? 'hvf' : 'tcg';
    accessSync('/dev/kvm', constants.R_OK | constants.W_OK);
    return 'kvm';
  } catch {
    return 'tcg';
  }
}
