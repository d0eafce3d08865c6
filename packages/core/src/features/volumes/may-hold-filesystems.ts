import { toFault } from '../../base/errors.ts';
import { isSamePlace } from '../../engine/clouds.ts';
import { formerClusters, leftFilesystems, wasIn } from '../../engine/cost/ledger/kept.ts';
import type { CommandSession } from '../../engine/session.ts';
import { managedOf } from '../../model/filesystem.ts';
import type { Cloud } from '../../model/template.ts';
import { mayHaveFilesystems } from '../../model/volume.ts';

/** Whether a listing of a cloud's volumes is to ask for file systems. An account that uses none needs no right to. */
export async function mayHoldFilesystems(session: CommandSession, cloud: Cloud): Promise<boolean> {
  const isThere = (other: Cloud): boolean => other.name === cloud.name && isSamePlace(other, cloud);
  if (session.snapshot.clusters.intact().some((record) => mayHaveFilesystems(record) && isThere(record.cloud)))
    return true;
  if ((await formerClusters(session.store)).some((former) => leftFilesystems(former) && wasIn(former, cloud)))
    return true;
  // Another store, or one that was lost, may have started such a template. Or nobody has, and nobody has the right yet.
  if (!session.config().templates.some((template) => template.cloud === cloud.name && managedOf(template).length > 0))
    return false;
  try {
    await (await (await session.clouds.open(cloud)).filesystems?.())?.list();
    return true;
  } catch (error) {
    return toFault(error).kind !== 'auth';
  }
}
