import { MusterError } from '../../../base/errors.ts';
import { managedOf } from '../../../model/filesystem.ts';
import type { Template } from '../../../model/template.ts';
import { usualFilesystem } from '../pricing/billing.ts';

/** Its own two, and those of AWS and Azure, whose configs it rehearses. */
const types = /^(elastic|provisioned|efs-(elastic|bursting)|Premium_[LZ]RS)$/i;

export function checkFilesystems(template: Template): void {
  for (const { name, origin } of managedOf(template)) {
    const { type, sizeGb } = usualFilesystem(origin);
    const where = `${template.name}.filesystems.${name}`;
    if (!types.test(type))
      throw new MusterError('invalid', `${where}: There is no type ${type}. Choose from: elastic, provisioned.`);
    if (sizeGb !== origin.sizeGb && origin.sizeGb !== null)
      throw new MusterError('invalid', `${where}: The type ${type} grows with its data. Remove \`size\`.`);
  }
}
