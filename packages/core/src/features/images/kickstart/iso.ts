import { appendFile, open, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MusterError } from '../../../base/errors.ts';
import { findProgram } from '../../../base/programs.ts';
import { outputOf, ProgramFailure } from '../../../base/tethered.ts';
import { findFile, type LocalFile, readAt, unfit } from '../local-file.ts';

export interface Iso extends LocalFile {
  label: string;
  /** Paths in the ISO. */
  kernel: string;
  initrd: string;
}

export const kickstartName = 'muster.ks';

const primaryDescriptor = 32_768;
// An ISO that has both stores their files once, and bsdtar gives the data only under one name.
const bootFolders = ['images/pxeboot', 'isolinux'];

function bsdtar(args: string[], signal: AbortSignal | undefined): AsyncGenerator<Buffer> {
  const packages = 'libarchive-tools (Debian, Ubuntu) or bsdtar (Fedora, RHEL)';
  const program = findProgram('bsdtar');
  if (program) return outputOf(program, args, { signal });
  throw new MusterError('usage', `Reading an ISO needs bsdtar, which is not on the PATH. Install ${packages}.`);
}

export async function readIso(path: string, signal?: AbortSignal): Promise<Iso> {
  const file = await findFile(path, "an installer's ISO");
  const handle = await open(file.path);
  const volume = await readAt(handle, primaryDescriptor, 2048).finally(() => handle.close());
  if (volume.toString('latin1', 0, 6) !== '\x01CD001') throw unfit(file, "is not an ISO. Give an installer's ISO.");
  if (volume.readUInt32LE(80) * volume.readUInt16LE(128) > file.bytes)
    throw unfit(file, 'is truncated. Download it again.');
  const label = volume.toString('latin1', 40, 72).replace(/[ \0]+$/, '');
  if (label === '') throw unfit(file, 'has no label, by which its installer would find it. Give it one.');

  const [kernel, initrd] = [await find(file, 'vmlinuz', signal), await find(file, 'initrd.img', signal)];
  if (kernel.start.toString('latin1', 0x202, 0x206) !== 'HdrS') {
    throw unfit(
      file,
      'is not for x86-64, the only kind that Muster installs. Install it yourself, and import the disk.',
    );
  }
  return { ...file, label, kernel: kernel.path, initrd: initrd.path };
}

async function find(file: LocalFile, name: string, signal?: AbortSignal): Promise<{ path: string; start: Buffer }> {
  for (const path of bootFolders.map((folder) => `${folder}/${name}`)) {
    let start = Buffer.alloc(0);
    try {
      for await (const chunk of bsdtar(['-xqOf', file.path, path], signal)) {
        start = Buffer.concat([start, chunk]);
        if (start.length > 1024) break;
      }
    } catch (error) {
      if (!(error instanceof ProgramFailure)) throw error;
    }
    if (start.length > 0) return { path, start };
  }
  throw unfit(
    file,
    `has no images/pxeboot/${name}. Give the ISO of an Anaconda installer, such as Rocky's or Fedora's.`,
  );
}

/** Writes `vmlinuz`, and an `initrd.img` that has the kickstart in its root. */
export async function unpackBootFiles(iso: Iso, kickstart: string, folder: string, signal: AbortSignal): Promise<void> {
  const initrd = join(folder, 'initrd.img');
  await writeFile(join(folder, 'vmlinuz'), bsdtar(['-xqOf', iso.path, iso.kernel], signal));
  await writeFile(initrd, bsdtar(['-xqOf', iso.path, iso.initrd], signal));
  await writeFile(join(folder, kickstartName), kickstart, { mode: 0o600 });
  // Linux unpacks one archive after another, if each starts at a multiple of 4 bytes.
  await appendFile(initrd, Buffer.alloc(4 - ((await stat(initrd)).size % 4)));
  const archive = bsdtar(['-cf', '-', '--format=newc', '--uid=0', '--gid=0', '-C', folder, kickstartName], signal);
  await writeFile(initrd, archive, { flag: 'a' });
}
