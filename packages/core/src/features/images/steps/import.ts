import { existsSync, rmSync } from 'node:fs';
import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { Imaging } from '../../../cloud/imaging.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { asTask, watchOf } from '../../../engine/runner/tasks.ts';
import type { StepOf } from '../../../model/plan.ts';
import { openDisk } from '../disk/open.ts';
import type { DiskSource } from '../schemas.ts';
import { installedDisk, withScratch } from '../scratch.ts';
import { imageCall, lookForRoom } from './call.ts';
import { removeImage } from './remove.ts';

/** An installer prints thousands of lines, of which the journal takes a sample. */
const consolePauseMs = 2000;

type Step = StepOf<'importImage'>;

export async function importImage(run: Run, step: Step): Promise<void> {
  const { image, source } = step;
  const { imaging, own } = await lookForRoom(run, image);
  const file = source.kind === 'disk' ? source.file : installedDisk(run.store, run.operation);
  // An image can be listed as ready before its provider has tidied up, so it is asked again while the disk is there.
  if (own?.state === 'ready' && !existsSync(file)) return;
  await withScratch(run.store, run.operation, async (scratch) => {
    if (source.kind === 'disk') return upload(run, imaging, step, source, scratch);
    if (!existsSync(file)) {
      // What the cloud has is of a disk that is gone.
      if (own) await removeImage(run, { kind: 'removeImage', image, leftover: true });
      await installInto(run, source, file);
    }
    await upload(run, imaging, step, { file }, scratch);
    rmSync(file, { force: true });
  });
}

function installInto(run: Run, source: Extract<DiskSource, { kind: 'kickstart' }>, out: string): Promise<void> {
  return asTask(run, 'install under QEMU', async () => {
    const { checkInstall, install } = await import('../kickstart/install.ts');
    if ((await checkInstall(source)).fingerprint !== source.fingerprint) throw changed('The kickstart or the ISO');
    const { signal, record, clock } = run;
    const event = { resource: 'installer', type: 'QEMU', phase: 'working', reason: null } as const;
    let shownAt = 0;
    await install({
      ...source,
      out,
      signal,
      report(status) {
        if (clock.now() - shownAt < consolePauseMs) return;
        shownAt = clock.now();
        record({ type: 'stack', event: { ...event, at: shownAt, status } });
      },
      warn: (message) => record({ type: 'warning', message }),
    });
  });
}

function changed(what: string): MusterError {
  return new MusterError(
    'stale',
    `${printable(what)} has changed since this was planned. Run the command again to start over.`,
  );
}

async function upload(
  run: Run,
  imaging: Imaging,
  { image, boot }: Step,
  { file, fingerprint }: { file: string; fingerprint?: string },
  scratch: string,
): Promise<void> {
  const disk = await openDisk(file, { scratch, signal: run.signal });
  const watch = watchOf(run);
  const show = (share: number): void => watch.showProgress(`import ${image.name}`, share);
  try {
    if (fingerprint !== undefined && disk.fingerprint !== fingerprint) throw changed(file);
    const last = run.history.findLast((entry) => entry.type === 'checkpoint');
    show(0);
    await imageCall(run, 'import', image, () =>
      imaging.upload(image, disk, boot, {
        ...watch,
        resumeFrom: last?.of === disk.fingerprint ? last.state : null,
        checkpoint: (state) => run.record({ type: 'checkpoint', of: disk.fingerprint, state }),
        // The last hundredth is the cloud's making an image of it.
        progress: (done, total) => show(Math.min(0.99, done / Math.max(1, total))),
      }),
    );
    show(1);
  } finally {
    await disk.close();
  }
}
