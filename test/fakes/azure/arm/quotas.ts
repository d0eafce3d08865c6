import { types } from './kind.ts';
import { isCovered } from './reservations.ts';
import { inSubscription, route } from './route.ts';
import { families, sizeNamed } from './sizes.ts';
import { ok, refuse, same } from './wire.ts';
import type { Resource, World } from './world.ts';

/** Counting is slow, and this is beyond any test. */
const usualLimit = 100_000;

const networkQuotas: Record<string, string> = {
  VirtualNetworks: types.network,
  NetworkSecurityGroups: types.securityGroup,
  NetworkInterfaces: types.interface,
  NatGateways: types.gateway,
  PublicIPAddresses: types.address,
  IPv4StandardSkuPublicIpAddresses: types.address,
};

const titles: Record<string, string> = {
  cores: 'Total Regional vCPUs',
  lowPriorityCores: 'Total Regional Low-priority vCPUs',
  virtualMachines: 'Virtual Machines',
  VirtualNetworks: 'Virtual Networks',
  PublicIPAddresses: 'Public IP Addresses',
  IPv4StandardSkuPublicIpAddresses: 'Public IPv4 Addresses - Standard',
};

const titleOf = (name: string) => titles[name] ?? name.replace(/^standard(.*)Family$/, 'Standard $1 Family vCPUs');

function limitOf({ faults }: World, name: string): number {
  return faults.subscription.limitOf(name) ?? (name === 'cores' ? faults.coreQuota : usualLimit);
}

const inRegion = (world: World, id: string, location: string | undefined, type: string) =>
  world.list(id.split('/').slice(0, 3).join('/'), type).filter((it) => it.location === location);

function usageOf(
  world: World,
  machine: Resource,
  { family, cores }: { family: string; cores: number },
): Record<string, number> {
  if (isCovered(world, machine)) return { virtualMachines: 1 };
  const vCpus = machine.properties.priority === 'Spot' ? { lowPriorityCores: cores } : { cores, [family]: cores };
  return { virtualMachines: 1, ...vCpus };
}

/** A machine that is deallocated counts too, and so does all that is reserved. */
function computeUsed(world: World, machines: Resource[]): Record<string, number> {
  const used: Record<string, number> = {};
  for (const { sku } of world.list('', types.reservation)) {
    const { family, cores } = sizeNamed(sku.name)!;
    for (const name of ['cores', family]) used[name] = (used[name] ?? 0) + cores * sku.capacity;
  }
  for (const machine of machines)
    for (const [name, count] of Object.entries(usageOf(world, machine, world.notes(machine.id).size)))
      used[name] = (used[name] ?? 0) + count;
  return used;
}

/** Refuses a machine in this size, whether it is new or has another now. */
export function checkCores(world: World, machine: Resource, size: { family: string; cores: number }): void {
  for (const [name, count] of Object.entries(usageOf(world, machine, size))) {
    const limit = limitOf(world, name);
    if (limit >= usualLimit) continue;
    const others = inRegion(world, machine.id, machine.location, types.machine).filter(({ id }) => id !== machine.id);
    const used = computeUsed(world, others)[name] ?? 0;
    const message = `Operation could not be completed as it results in exceeding approved ${titleOf(name)} quota. Current Limit: ${limit}, Current Usage: ${used}, Additional Required: ${count}.`;
    if (used + count > limit) refuse(409, 'OperationNotAllowed', message);
  }
}

/** Refuses one more of a network's resources. */
export function checkCount(world: World, { id, location, type }: Resource): void {
  for (const name of Object.keys(networkQuotas).filter((it) => same(networkQuotas[it], type))) {
    const limit = limitOf(world, name);
    if (limit < usualLimit && inRegion(world, id, location, type).length >= limit)
      refuse(400, `${name}CountLimitReached`, `Cannot create more than ${limit} ${titleOf(name)} in this region.`);
  }
}

const usage = (world: World, value: string, currentValue: number) => ({
  unit: 'Count',
  currentValue,
  limit: limitOf(world, value),
  name: { value, localizedValue: titleOf(value) },
});

const usagesPath = (namespace: string) => `GET ${inSubscription}/providers/${namespace}/locations/{location}/usages`;

export const quotaRoutes = [
  route('Usage_List', usagesPath('Microsoft.Compute'), (world, { path }, { location }) => {
    if (world.faults.subscription.unregistered.includes('Microsoft.Compute')) return ok({ value: [] });
    const used = computeUsed(world, inRegion(world, path, location, types.machine));
    const names = ['cores', 'lowPriorityCores', 'virtualMachines', ...families];
    return ok({ value: names.map((name) => usage(world, name, used[name] ?? 0)) });
  }),
  route('Usages_List', usagesPath('Microsoft.Network'), (world, { path }, { location }) => {
    if (world.faults.subscription.unregistered.includes('Microsoft.Network'))
      refuse(409, 'SubscriptionHasNoUsages', 'The subscription has no usages in NRP.');
    const counts = Object.entries(networkQuotas);
    return ok({
      value: counts.map(([name, type]) => usage(world, name, inRegion(world, path, location, type).length)),
    });
  }),
];
