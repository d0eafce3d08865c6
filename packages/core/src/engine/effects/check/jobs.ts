import { listed } from '../../../base/wording.ts';
import { type Effects, endsJobs } from '../../../model/effects.ts';
import { formatNodes, formatTargets, refsNamed } from '../../../model/names.ts';
import type { CheckLimits } from './limits.ts';

export function checkJobs(effects: Effects, { plan, consent, whyNoJobs }: CheckLimits): string | null {
  if (!endsJobs(effects) || consent.endJobs) return null;
  const { ends, interrupts } = effects;
  const { name, template } = plan.cluster;
  const refs = refsNamed(template.pools, interrupts);
  const nodes = formatNodes(refs);
  const cause =
    ends === 'unknown'
      ? `this would end any jobs on ${nodes}, and Muster cannot tell whether there are some.${whyNoJobs ? ` ${whyNoJobs}` : ''}`
      : `this would end ${listed(ends)}, on ${nodes}.`;
  const powerOff = `muster power off ${formatTargets(name, refs)}`;
  // A command that has no such flag has no answer to this in its plan.
  const force = plan.consent?.endJobs === false ? `muster ${plan.command}` : powerOff;
  return (
    `${name}: ${cause} Nothing was changed.\n` +
    `Try again once the jobs are done, or after \`${powerOff}\`, which waits for them. To end them, run \`${force} --force\`.`
  );
}
