import { list as listVms } from '@azure/arm-compute/api/virtualMachines';
import { list as listOperations } from '@azure/arm-resourcesdeployments/api/deploymentOperations';
import type { DeploymentExtended } from '@azure/arm-resourcesdeployments/models';
import type { StackRef } from '../../../cloud/stacks.ts';
import type { DeploymentRef } from '../deployments.ts';
import { isIdOf, isSame, keyOf, parseId } from '../ids.ts';
import { collectInGroup } from '../pages.ts';
import type { AzureSession } from '../session.ts';
import { deploymentOf } from './ownership.ts';
import type { History, StackState } from './state.ts';

export type StackResources = Pick<StackState, 'made' | 'disks'>;

export const vmType = 'Microsoft.Compute/virtualMachines';
export const deploymentType = 'Microsoft.Resources/deployments';

/** The ids of what a deployment and those nested in it have written, or tried to. A failed VM exists too. */
async function writtenBy(session: AzureSession, ref: DeploymentRef, seen = new Set<string>()): Promise<string[]> {
  const operations = await collectInGroup(listOperations(session.arm, ref.group, ref.name));
  const targets = operations.flatMap(({ properties }) =>
    properties?.provisioningOperation === 'Create' && properties.targetResource?.id
      ? [keyOf(properties.targetResource.id)]
      : [],
  );
  const expand = async (id: string): Promise<string[]> => {
    const { subscription, group = '', names: [name = ''] = [] } = parseId(id) ?? {};
    if (!isIdOf(deploymentType, id)) return [id];
    if (seen.has(id) || !isSame(subscription, session.settings.subscription)) return [];
    return writtenBy(session, { group, name }, seen.add(id));
  };
  return (await Promise.all(targets.map(expand))).flat();
}

/** Both of ARM's lists are read, since what is in neither is deleted. */
export async function resourcesOf(
  session: AzureSession,
  stack: StackRef,
  { properties }: DeploymentExtended,
): Promise<string[]> {
  const listed = (properties?.outputResources ?? []).flatMap(({ id }) => id ?? []);
  return [...listed, ...(await writtenBy(session, deploymentOf(stack)))];
}

export async function madeBy(
  session: AzureSession,
  stack: StackRef,
  { deployment, saved }: History,
): Promise<string[]> {
  if (!deployment || (saved.covers && saved.covers === deployment.properties?.correlationId)) return saved.made;
  return [...new Set([...saved.made, ...(await writtenBy(session, deploymentOf(stack)))])];
}

/** A VM's disks are in no template. One that was attached to it, rather than made by it, may be anybody's. */
export async function stackResourcesOf(
  session: AzureSession,
  stack: StackRef,
  history: History,
): Promise<StackResources> {
  const made = await madeBy(session, stack, history);
  const disks = new Map(Object.entries(history.saved.disks));
  const hasVms = made.some((id) => isIdOf(vmType, id));
  for (const vm of hasVms ? await collectInGroup(listVms(session.arm, deploymentOf(stack).group)) : []) {
    const { osDisk, dataDisks = [] } = vm.storageProfile ?? {};
    for (const disk of [osDisk, ...dataDisks]) {
      const id = keyOf(disk?.managedDisk?.id);
      if (!made.includes(keyOf(vm.id))) disks.delete(id);
      else if (id && (disks.has(id) || !isSame(disk?.createOption, 'Attach'))) disks.set(id, keyOf(vm.id));
    }
  }
  return { made, disks: Object.fromEntries(disks) };
}

/** The id of the resource that this one is a part of, or its own. */
export function rootOf(id: string): string {
  return keyOf(id).split('/').slice(0, 9).join('/');
}

export function isInGroup(stack: StackRef, id: string): boolean {
  return isSame(parseId(id)?.group, deploymentOf(stack).group);
}

/** A template that writes to another group, or to a part of a resource, may only have changed what was there. */
export function isDeletable(stack: StackRef, id: string): boolean {
  return isInGroup(stack, id) && rootOf(id) === id;
}

/** What the stack holds and no longer wants: to be deleted, or to be left where it is. */
export function obsoleteResources(
  stack: StackRef,
  { made, disks }: StackResources,
  wantedIds: string[],
): Record<'toDelete' | 'left', string[]> {
  const wanted = new Set(wantedIds.flatMap((id) => [keyOf(id), rootOf(id)]));
  const dropped = made.filter((id) => !wanted.has(id));
  const toDelete = dropped.filter((id) => isDeletable(stack, id));
  const theirDisks = Object.keys(disks).filter((id) => toDelete.includes(disks[id] ?? '') && !wanted.has(id));
  return {
    toDelete: [...new Set([...toDelete, ...theirDisks])],
    left: dropped.filter((id) => !toDelete.includes(rootOf(id))),
  };
}

/** A resource's name and type, for people. */
export function labelOf(id: string): { resource: string; type: string } {
  const { names = [id], type = 'unknown' } = parseId(id) ?? {};
  return { resource: names.join('/'), type };
}
