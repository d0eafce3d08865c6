import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { MusterError } from '../../../base/errors.ts';
import { jsonOf } from '../../../base/json.ts';
import { qemuTargets } from '../../../base/qemu.ts';
import type { Boot } from '../../../model/image.ts';
import { Folder } from '../../../store/folder.ts';

const fileSchema = z.object({ filename: z.string(), format: z.string() });

/** A firmware's descriptor, as in QEMU's docs/interop/firmware.json. */
const descriptorSchema = z.object({
  'interface-types': z.array(z.string()),
  mapping: z.object({ executable: fileSchema, 'nvram-template': fileSchema }),
  targets: z.array(z.object({ architecture: z.string() })),
  features: z.array(z.string()),
});

/** None for a BIOS, which is QEMU's default. */
export function firmwareArguments(program: string, { architecture, firmware }: Boot): string[] {
  if (firmware === 'bios') return [];
  const folder = new Folder(join(realpathSync(program), '..', '..', 'share', 'qemu', 'firmware'));
  const found = folder
    .list('.json')
    .flatMap((name) => descriptorSchema.safeParse(jsonOf(readFileSync(folder.file(`${name}.json`), 'utf8'))).data ?? [])
    .find(
      ({ 'interface-types': interfaces, targets, features }) =>
        interfaces.includes('uefi') &&
        targets.some((target) => target.architecture === qemuTargets[architecture]) &&
        !features.includes('secure-boot'),
    );
  if (!found) {
    const packages = architecture === 'arm64' ? 'qemu-efi-aarch64 or edk2-aarch64' : 'ovmf or edk2-ovmf';
    throw new MusterError('usage', `This image boots by UEFI, and QEMU has no firmware for that. Install ${packages}.`);
  }
  const flash = ({ filename, format }: z.infer<typeof fileSchema>, access: string): string[] => [
    '-drive',
    `if=pflash,format=${format},${access},file=${filename.replaceAll(',', ',,')}`,
  ];
  // As on a cloud, the variables are new at each start, and the disk boots by its default loader.
  return [...flash(found.mapping.executable, 'readonly=on'), ...flash(found.mapping['nvram-template'], 'snapshot=on')];
}
