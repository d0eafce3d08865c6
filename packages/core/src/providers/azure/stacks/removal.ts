import { get as getProvider } from '@azure/arm-resources/api/providers';
import { deleteById } from '@azure/arm-resources/api/resources';
import { messageOf } from '../../../base/errors.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import { ArmError, unlessMissing } from '../errors.ts';
import { isSame } from '../ids.ts';
import { complete } from '../operations.ts';
import type { AzureSession } from '../session.ts';
import { labelOf } from './resources.ts';

/** Resources are deleted before those that they depend on. Other types come last, and are tried again for as long as that helps. */
const order = [
  /\/virtualMachine(ScaleSet)?s$/i,
  /\/(networkInterfaces|privateEndpoints)$/i,
  /\/(loadBalancers|bastionHosts|(application|virtualNetwork)Gateways)$/i,
  /\/virtualNetworks$/i,
  /./,
];

/** ARM deletes a resource only by a version of its own provider's API. */
async function apiVersionOf({ arm }: AzureSession, type: string): Promise<string> {
  const [namespace = '', name] = type.split('/');
  const { resourceTypes = [] } = await getProvider(arm, namespace);
  const versions = resourceTypes.find(({ resourceType }) => isSame(resourceType, name))?.apiVersions ?? [];
  const newestFirst = versions.toSorted().toReversed();
  const version = newestFirst.find((one) => /^[\d-]+$/.test(one)) ?? newestFirst[0];
  if (!version) throw new ArmError({ code: 'InvalidResourceType', message: `There is no API version for ${type}` });
  return version;
}

/** Deletes all that it can, then throws the error of the first that would not go. */
export async function removeResources(
  session: AzureSession,
  ids: string[],
  { signal, report }: NetworkWatch,
): Promise<void> {
  const emit = (id: string, status: string, phase: 'working' | 'done' | 'failed', reason: string | null = null): void =>
    report({ at: session.clock.now(), ...labelOf(id), status, phase, reason });
  const versions = new Map<string, Promise<string>>();
  const failures = new Map<string, unknown>();
  const remove = async (id: string): Promise<void> => {
    const { type } = labelOf(id);
    const lookup = versions.get(type) ?? apiVersionOf(session, type);
    versions.set(type, lookup);
    if (!failures.delete(id)) emit(id, 'Deleting', 'working');
    try {
      const version = await lookup;
      await unlessMissing(complete(session, (options) => deleteById(session.arm, id, version, options), signal));
      emit(id, 'Deleted', 'done');
    } catch (error) {
      failures.set(id, error);
    }
  };
  for (let left = ids, before = Infinity; left.length < before; before = left.length, left = [...failures.keys()]) {
    for (const rank of order) {
      signal.throwIfAborted();
      await Promise.all(left.filter((id) => order.find((types) => types.test(labelOf(id).type)) === rank).map(remove));
    }
  }
  for (const [id, error] of failures) emit(id, 'Failed', 'failed', messageOf(error));
  if (failures.size > 0) throw [...failures.values()][0];
}
