import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { Volume } from '../../../model/volume.ts';

const allowed = /^[\p{L}\p{Z}\p{N}_.:/=+@-]*$/u;

/** EFS takes fewer characters in a tag than EC2 does. `subject` starts a sentence. */
function faultOfEfsText(subject: string, text: string): string | null {
  if (!allowed.test(text))
    return `${printable(subject)} has a character that EFS refuses. Use letters, digits, spaces and _ . : / = + - @.`;
  return Array.from(text).length > 256 ? `${printable(subject)} has more than 256 characters. Shorten it.` : null;
}

export function faultsOfEfsTags(tags: Record<string, string>): string[] {
  return Object.entries(tags).flatMap(
    ([key, value]) => faultOfEfsText(`The tag ${key}`, key) ?? faultOfEfsText(`The tag ${key}`, value) ?? [],
  );
}

export function checkLabels({ description = '', tags = {} }: Partial<Pick<Volume, 'description' | 'tags'>>): void {
  const fault = faultOfEfsText('The description', description) ?? faultsOfEfsTags(tags).at(0);
  if (fault) throw new MusterError('invalid', fault);
}
