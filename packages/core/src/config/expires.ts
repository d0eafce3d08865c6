import { oneOf, scalar } from '../cloud/config/values.ts';
import { readTerm, termRule } from '../model/lease.ts';
import type { Template } from '../model/template.ts';
import type { Section } from './section.ts';

const term = scalar("a lease's length", termRule, readTerm);
const grace = scalar('a grace period', termRule, readTerm);

/** `expires: 8h`, or `expires: {after: 8h, then: destroy, grace: 1d}`. */
export function readExpires(template: Section): Template['expires'] {
  if (!template.holdsKeys('expires')) {
    const afterMs = template.optional('expires', term);
    return afterMs === undefined ? undefined : { afterMs, ending: 'off' };
  }
  const section = template.section('expires');
  const afterMs = section.required('after', term, '8h');
  const ending = section.optional('then', oneOf('an ending', ['off', 'destroy'])) ?? 'off';
  const graceMs = section.optional('grace', grace);
  section.close();
  return afterMs === undefined ? undefined : { afterMs, ending, ...(graceMs !== undefined && { graceMs }) };
}
