import { randomUUID } from 'node:crypto';
import { MusterError } from '../base/errors.ts';
import type { Draft } from '../model/plan.ts';
import { mayHaveVolumes } from '../model/volume.ts';
import { type Stock, withVolumes } from '../plan/equip.ts';
import type { Facts } from '../plan/facts.ts';
import { definitionOf } from '../providers/registry.ts';
import type { Session } from '../session.ts';
import { surveyVolumes } from '../watch/volumes.ts';

/** Asks the cloud what `withVolumes` must know. */
export async function withStock(
  session: Session,
  draft: Draft,
  facts: Facts,
  care: Pick<Stock, 'deleteVolumes' | 'finishing'>,
): Promise<Draft> {
  const { cluster, stages } = draft;
  if (!mayHaveVolumes(cluster)) return draft;
  const { deleteVolumes, finishing } = care;
  const launches = stages.flat().some(({ kind }) => kind === 'launch') || (finishing && draft.scope.pools.length > 0);
  const declaring = launches ? cluster.template.pools.filter(({ volumes }) => volumes) : [];
  const stock = { kept: [], zones: new Map<string, string | null>(), deleteVolumes, finishing, newKey: randomUUID };
  if (declaring.length === 0) return withVolumes(draft, facts, stock);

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
    stock.zones.set(pool.name, await volumes.zoneOf(cluster, pool.name));
  }
  const depot = await surveyVolumes(session, { cloud: cluster.cloud });
  for (const { kind, message } of depot.errors) throw new MusterError(kind, message);
  const left = depot.volumes.flatMap((found) =>
    found.standing === 'kept' && found.cluster === cluster.name ? [found.item] : [],
  );
  const held = new Set([...new Set(left.map(({ clusterId }) => clusterId))].filter((id) => session.store.hasHeld(id)));
  const kept = left.filter(({ clusterId }) => held.has(clusterId));
  const others = left.filter(({ clusterId, machineId }) => !held.has(clusterId) && machineId === null);
  const { simulated } = definitionOf(cluster.cloud.provider);
  const inventory = { ...facts.inventory, volumes: depot.volumes.map(({ item }) => item) };
  return withVolumes(draft, { ...facts, inventory }, { ...stock, kept, others, simulated });
}
