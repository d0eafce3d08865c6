import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../../base/errors.ts';
import { oneOf } from '../../../cloud/config/values.ts';
import type { Handler, Input, Result } from '../../../engine/commands/command.ts';
import { lineOf, valueOf } from '../../../engine/commands/line.ts';
import { findCloud } from '../../../engine/commands/lookup.ts';
import { offered } from '../../../engine/commands/results.ts';
import type { CommandSession } from '../../../engine/session.ts';
import { bootSchema } from '../../../model/image.ts';
import type { Step } from '../../../model/plan.ts';
import { inspectDisk } from '../disk/open.ts';
import { requireImageName } from '../names.ts';
import { type Importing, planImport } from '../plan/image.ts';
import { openSite, proposeMaking } from './site.ts';
import { sweeping } from './sweeping.ts';

const aboutBooting =
  'Muster finds neither boot code nor an EFI partition in this file, so it may not be a disk image, and its nodes may not boot.';

export const importFile: Handler = sweeping(async (session, input) => {
  const name = input.values.get('name');
  if (name === undefined) throw new MusterError('usage', 'Say what the image is to be called, with --name NAME.');
  requireImageName(name);
  const architecture = valueOf(input, 'arch', oneOf('an architecture', bootSchema.shape.architecture.options));
  const firmware = valueOf(input, 'firmware', oneOf('a firmware', bootSchema.shape.firmware.options));
  if (architecture === 'arm64' && firmware === 'bios')
    throw new MusterError('usage', 'An arm64 machine has no BIOS. Leave --firmware out.');
  const file = resolve(input.args[0] ?? '');
  const { bytes, fingerprint, firmware: suggested } = await inspectDisk(file);
  return proposeImport(session, input, {
    name,
    command: lineOf('image import', input, ['cloud', 'name', 'arch', 'firmware']),
    source: { kind: 'disk', file, fingerprint },
    bytes,
    notes: suggested === null ? [aboutBooting] : [],
    boot: {
      architecture: architecture ?? 'x86_64',
      firmware: firmware ?? (architecture === 'arm64' ? 'uefi' : (suggested ?? 'bios')),
    },
  });
});

interface ImportRequest extends Importing {
  name: string;
  command: string;
}

export async function proposeImport(session: CommandSession, { values }: Input, wish: ImportRequest): Promise<Result> {
  const { name, command, source, bytes, boot } = wish;
  const site = await openSite(session, findCloud(session, values.get('cloud'), command), name);
  await site.imaging.check(bytes);
  const isSame = (step: Step): boolean =>
    step.kind === 'importImage' && isDeepStrictEqual([step.source, step.boot], [source, boot]);
  return offered(
    await proposeMaking(session, site, { name, baked: [], command, isSame }, (making) => planImport(making, wish)),
  );
}
