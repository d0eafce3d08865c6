import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { Machine } from '../../../model/inventory.ts';
import { isSame, keyOf, placeOf } from '../ids.ts';
import { describeVms, toMachine } from '../machines.ts';
import type { AzureSession } from '../session.ts';

/** ElastiCluster knows a VM by its group and its name. */
const recordedId = (id: string | undefined): string => keyOf(placeOf(id).join('/'));

export async function find(session: AzureSession, ids: readonly string[]): Promise<Map<string, Machine>> {
  const { location } = session.settings;
  const wanted = new Set(ids.map(keyOf));
  const found = await describeVms(session, ({ id }) => wanted.has(recordedId(id)));
  // To call it missing would leave it running unmanaged, and no new node could join its network.
  const { vm: far } = found.find(({ vm }) => !isSame(vm.location, location)) ?? {};
  if (far)
    throw new MusterError(
      'invalid',
      printable(`${far.name} is in ${far.location}, not ${location}. Set the cloud's location to ${far.location}.`),
    );
  const machines = new Map(found.map((it) => [recordedId(it.vm.id), toMachine(it)]));
  return new Map(
    ids.flatMap((id) => {
      const machine = machines.get(keyOf(id));
      return machine ? [[id, machine]] : [];
    }),
  );
}
