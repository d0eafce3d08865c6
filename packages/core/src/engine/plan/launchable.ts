import { MusterError } from '../../base/errors.ts';
import { formatNodes } from '../../model/names.ts';
import type { Draft } from '../../model/plan.ts';
import { adviseOnWithheld } from '../../model/private-values.ts';
import { cannotGrow } from './facts.ts';

/** A record that was rebuilt from machines alone does not know their image, disks, key or place in the network. */
export function requireLaunchable(draft: Draft): Draft {
  const { name, adoptedFrom, unclaimed } = draft.cluster;
  const makes = draft.stages.flat().some(({ kind }) => kind === 'launch' || kind === 'prepare' || kind === 'update');
  if (makes && unclaimed?.length) {
    throw new MusterError(
      'refused',
      `${name} has not adopted ${formatNodes(unclaimed)} yet, so this would start duplicates. ` +
        'Run `muster adopt` with --from-elasticluster again first.',
    );
  }
  requireUserData(draft);
  if (!makes || adoptedFrom !== 'machines') return draft;
  throw cannotGrow(name);
}

function requireUserData({ cluster: { name, template }, stages }: Draft): void {
  const launching = new Set(stages.flat().flatMap((step) => (step.kind === 'launch' ? [step.pool] : [])));
  const pool = template.pools.find((each) => each.withheld && launching.has(each.name));
  if (!pool?.withheld) return;
  throw new MusterError(
    'refused',
    `${name} was adopted without the ${pool.withheld.join(' and ')} of ${pool.name}, which new nodes need, and which is not saved in the cloud. ` +
      adviseOnWithheld(name, template),
  );
}
