import { appendFileSync, writeFileSync } from 'node:fs';
import { mkdir, rename, rm, symlink } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { MusterError } from '../../../base/errors.ts';
import { acceleratorFor, requireQemu, requireQemuImg } from '../../../base/qemu.ts';
import { printable } from '../../../base/wording.ts';
import type { Boot } from '../../../model/image.ts';
import { inspectDisk } from '../disk/open.ts';
import { createQcow2 } from '../disk/qemu-img.ts';
import { requireRoom } from '../local-file.ts';
import { InstallerConsole } from './console.ts';
import { type Iso, readIso, unpackBootFiles } from './iso.ts';
import { type Kickstart, readKickstart } from './kickstart.ts';
import { diskName, installing, isoName } from './machine.ts';
import { concealerFor } from './passwords.ts';
import { type InstallerRun, runInstaller } from './run.ts';

export interface InstallFiles {
  kickstart: string;
  iso: string;
}

export interface Install extends InstallFiles {
  /** Gets a QCOW2 disk, only on success. On failure the console is kept in `${out}.log`. */
  out: string;
  diskGb: number;
  memoryMb: number;
  signal: AbortSignal;
  /** Gets each line of the console. */
  report: (line: string) => void;
  warn?: ((message: string) => void) | undefined;
  /** How long the installer may neither print nor write. */
  patienceMs?: number;
  /** Leaves KVM alone, even if it can be used. */
  emulate?: boolean;
}

const boot: Boot = { architecture: 'x86_64', firmware: 'bios' };
const emulating = 'KVM cannot be used here, so QEMU emulates the processor, which is many times slower.';
/** The least that an installed system takes. */
const leastBytes = 1e9;

async function read(files: InstallFiles, signal?: AbortSignal): Promise<{ kickstart: Kickstart; iso: Iso }> {
  const found = { kickstart: await readKickstart(files.kickstart), iso: await readIso(files.iso, signal) };
  requireQemu('x86_64', installing);
  requireQemuImg(installing);
  return found;
}

/** Changes nothing. Throws a `usage` error for a file that is unfit or a program that is missing. */
export async function checkInstall(files: InstallFiles): Promise<{ boot: Boot; fingerprint: string; notes: string[] }> {
  const { kickstart, iso } = await read(files);
  const notes = [...kickstart.notes, ...(acceleratorFor('x86_64') === 'tcg' ? [emulating] : [])];
  return { boot, fingerprint: `${kickstart.fingerprint} ${iso.fingerprint}`, notes };
}

export async function install(request: Install): Promise<Boot> {
  const { diskGb, memoryMb, signal, report, warn = report, patienceMs = 30 * 60_000 } = request;
  const { kickstart, iso } = await read(request, signal);
  const out = resolve(request.out);
  const [folder, log] = [`${out}.work`, `${out}.log`];
  const clear = (path: string): Promise<void> => rm(path, { recursive: true, force: true });
  await Promise.all([folder, log].map(clear));
  await requireRoom(dirname(out), leastBytes, installing);
  await mkdir(folder, { mode: 0o700 });
  try {
    await unpackBootFiles(iso, kickstart.text, folder, signal);
    await symlink(iso.path, join(folder, isoName));
    const disk = join(folder, diskName);
    await createQcow2(disk, diskGb * 2 ** 30, signal);
    writeFileSync(log, '', { mode: 0o600, flag: 'wx' });
    const screen = new InstallerConsole(concealerFor(kickstart.text), (line) => {
      appendFileSync(log, `${line}\n`);
      report(line);
    });
    const run = { folder, signal, patienceMs, memoryMb, label: iso.label, usesNetwork: kickstart.usesNetwork };
    const running = request.emulate ? runInstaller(run, 'tcg', screen) : runAtBestSpeed(run, screen, warn);
    const trouble = (await running) ?? (await faultOf(disk, signal));
    if (trouble !== undefined) {
      const lines = screen.lastLines.map((line) => `  ${line}`);
      throw new MusterError('usage', [`${trouble}.`, ...lines, `Its console is kept in ${printable(log)}.`].join('\n'));
    }
    await rename(disk, out);
    await clear(log);
    return boot;
  } finally {
    await clear(folder);
  }
}

async function runAtBestSpeed(
  run: InstallerRun,
  screen: InstallerConsole,
  warn: (message: string) => void,
): Promise<string | undefined> {
  const accelerator = acceleratorFor('x86_64');
  if (accelerator !== 'tcg') {
    const trouble = await runInstaller(run, accelerator, screen);
    // Inside another virtual machine, /dev/kvm may open and yet run nothing.
    if (screen.spoke) return trouble;
  }
  warn(emulating);
  return runInstaller(run, 'tcg', screen);
}

async function faultOf(disk: string, signal: AbortSignal): Promise<string | undefined> {
  const nothing = 'The installer left nothing on the disk that a BIOS can start';
  try {
    const { firmware } = await inspectDisk(disk, signal);
    return firmware === boot.firmware ? undefined : `${nothing}. See the kickstart's bootloader line`;
  } catch (error) {
    if (!(error instanceof MusterError)) throw error;
    return `${nothing} (${error.message.replace(printable(disk), 'it').replace(/\. .*/, '')})`;
  }
}
