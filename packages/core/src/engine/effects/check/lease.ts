import type { Effects } from '../../../model/effects.ts';
import { formatTerm } from '../../../model/lease.ts';
import { definitionOf } from '../../../providers/registry.ts';
import type { CheckLimits } from './limits.ts';

/** A power-off lease that a cluster has already may be renewed or shortened, so that its nodes can still be started. */
export function checkLease({ at, cost }: Effects, { plan, lease, isNew }: CheckLimits): string | null {
  if (cost.afterLease?.saves !== false || lease?.ending === 'off') return null;
  const { name, cloud, template } = plan.cluster;
  const { charges, features } = definitionOf(cloud.provider);
  const cause = template.pools.some((pool) => charges.billsStopped(cloud, pool))
    ? `${features.title} bills a stopped machine in full`
    : 'its spot nodes cannot be stopped, and hold shared data';
  const term = formatTerm((cost.until ?? at) - at);
  const update = isNew ? '' : ` and run \`muster up ${name} --update\``;
  return [
    `${name}: a lease that powers it off would save nothing, since ${cause}. Nothing was changed.`,
    ...(charges.unbilledStop ? [`Set \`${charges.unbilledStop}\` under clouds.${cloud.name} in the config.`] : []),
    `To go without a lease, leave out --for and the template's \`expires\`. To have ${name} destroyed at the end, with its ` +
      `root disks, put \`expires: { after: ${term}, then: destroy }\` in the template ${template.name}${update}.`,
  ].join('\n');
}
