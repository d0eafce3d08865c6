import type { Settings } from '../../../model/template.ts';

/** As Ansible's `bool` filter reads a value. */
export function isTrue(value: Settings[string] | undefined): boolean {
  return value === true || value === 1 || (typeof value === 'string' && /^(yes|on|1|true)$/i.test(value));
}
