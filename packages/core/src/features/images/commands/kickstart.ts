import { resolve } from 'node:path';
import { gigabytes, wholeNumber } from '../../../cloud/config/values.ts';
import type { Input, Result } from '../../../engine/commands/command.ts';
import { valueOf } from '../../../engine/commands/line.ts';
import type { CommandSession } from '../../../engine/session.ts';
import { checkInstall } from '../kickstart/install.ts';
import { proposeImport } from './import.ts';

export async function fromKickstart(
  session: CommandSession,
  input: Input,
  name: string,
  command: string,
): Promise<Result> {
  const diskGb = valueOf(input, 'disk', gigabytes) ?? 10;
  const memoryMb = valueOf(input, 'memory', wholeNumber('an amount of memory, in MB', 128, 1_048_576)) ?? 4096;
  const files = {
    kickstart: resolve(input.values.get('kickstart') ?? ''),
    iso: resolve(input.values.get('iso') ?? ''),
  };
  const { boot, fingerprint, notes } = await checkInstall(files);
  const source = { kind: 'kickstart', ...files, fingerprint, diskGb, memoryMb } as const;
  return proposeImport(session, input, { name, command, source, bytes: diskGb * 2 ** 30, boot, notes });
}
