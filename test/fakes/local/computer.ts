import { mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { eventually, type Lifetime } from '../../support/sandbox.ts';
import { startMirror } from './mirror.ts';
import { tinyGuest } from './tiny-guest.ts';

process.env.MUSTER_ACCEL = 'tcg';
// A provider that runs from source starts its switch from source too.
process.env.NODE_OPTIONS = `--import=${import.meta.resolve('tsx')}`;

/** A local cloud in a folder of its own, whose published images are all `disk`, or else the tiny guest. */
export async function aComputer(lifetime: Lifetime, disk?: string) {
  const top = mkdtempSync(join(tmpdir(), 'muster-local-'));
  // With a comma and a space, and too long for a socket's path.
  const folder = join(top, `a, b ${'c'.repeat(60)}`);
  mkdirSync(folder);
  const mirror = await startMirror(lifetime, disk ?? tinyGuest(top));

  /** The processes that this cloud started, as the kernel lists them: each works in a folder of the cloud's. */
  function processes(): { pid: number; name: string; args: string[] }[] {
    return readdirSync('/proc').flatMap((pid) => {
      try {
        if (!/^\d+$/.test(pid) || !readlinkSync(`/proc/${pid}/cwd`).startsWith(`${folder}/`)) return [];
        const args = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
        return { pid: Number(pid), name: args[1] === '-name' ? args[2] : 'switch', args };
      } catch {
        return [];
      }
    });
  }

  /** With no name, it ends them all, as a restart of the computer would. */
  async function kill(name?: string): Promise<void> {
    const meant = () => processes().filter((one) => name === undefined || one.name === name);
    const pids = meant().map(({ pid }) => pid);
    for (const pid of pids) process.kill(pid, 'SIGKILL');
    await eventually(() => {
      if (pids.some(holdsFiles)) throw new Error(`${name} still runs`);
    });
  }

  lifetime.after(async () => {
    await kill();
    rmSync(top, { recursive: true, force: true });
  });
  return {
    folder,
    mirror,
    cloud: { name: 'laptop', provider: 'local', settings: { folder, image_mirror: mirror.url } },
    processes,
    kill,
    /** Every file but the fetched images, and every QEMU. */
    leftovers: async () => [
      ...readdirSync(folder, { recursive: true, withFileTypes: true })
        .flatMap((entry) => (entry.isFile() ? relative(folder, join(entry.parentPath, entry.name)) : []))
        .filter((path) => !/^downloads\/|^(lock|id)$|\.(lock|log)$/.test(path))
        .toSorted(),
      ...processes().flatMap(({ name }) => (name === 'switch' ? [] : name)),
    ],
  };
}

/** A process's locks go with its last thread. */
function holdsFiles(pid: number): boolean {
  try {
    const threads = readdirSync(`/proc/${pid}/task`);
    return threads.length > 1 || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

export type Computer = Awaited<ReturnType<typeof aComputer>>;
