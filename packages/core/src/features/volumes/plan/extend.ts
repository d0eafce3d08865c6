import { randomUUID } from 'node:crypto';
import { MusterError } from '../../../base/errors.ts';
import type { Planning } from '../../../engine/plan/extend.ts';
import { type Draft, hasStep } from '../../../model/plan.ts';
import { needsSetup } from '../../../model/template.ts';
import { mayHaveVolumes } from '../../../model/volume.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { usesSsh } from '../uses-ssh.ts';
import { leftBehind } from './kept.ts';
import { withVolumes } from './node-volumes.ts';

/** Asks the cloud what `withVolumes` must know. */
export async function withVolumeSteps(draft: Draft, { session, facts, options }: Planning): Promise<Draft> {
  const { cluster } = draft;
  if (!mayHaveVolumes(cluster)) return draft;
  const { deleteVolumes, finishing } = options;
  const launches = hasStep(draft, 'launch') || (finishing && draft.scope.pools.length > 0);
  const declaring = launches ? cluster.template.pools.filter(({ volumes }) => volumes) : [];
  const volumeFacts = {
    kept: [],
    zones: new Map<string, string | null>(),
    deleteVolumes,
    finishing,
    newKey: randomUUID,
  };
  if (declaring.length === 0) return withVolumes(draft, facts, volumeFacts);

  const volumes = await session.clouds.volumes(cluster.cloud);
  for (const pool of declaring) {
    for (const { name, sizeGb, type } of pool.volumes ?? []) {
      await volumes.check({ sizeGb, type }).catch((error: unknown) => {
        const isOfConfig = error instanceof MusterError && error.kind === 'invalid';
        throw isOfConfig
          ? new MusterError('invalid', `${cluster.template.name}.pools.${pool.name}.volumes.${name}: ${error.message}`)
          : error;
      });
    }
    volumeFacts.zones.set(pool.name, await volumes.zoneOf(cluster, pool.name));
  }
  const { all, kept, others } = await leftBehind(session, cluster, 'volumes');
  const { simulated } = definitionOf(cluster.cloud.provider);
  const logsIn = (options.setup && needsSetup(cluster.template)) || (await usesSsh(session, cluster));
  const detachNeedsForce = !simulated && !(logsIn && cluster.template.login);
  const inventory = { ...facts.inventory, volumes: all };
  return withVolumes(draft, { ...facts, inventory }, { ...volumeFacts, kept, others, simulated, detachNeedsForce });
}
