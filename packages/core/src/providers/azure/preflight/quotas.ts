import type { Demand, MachineDemand } from '../../../cloud/demand.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { optionalLook } from '../../../cloud/optional-look.ts';
import { fitQuotas, type Quota, totalUsage, type Usage } from '../../../cloud/quota.ts';
import type { Market } from '../../../model/placement.ts';
import { detailsOf, type QuotaSize } from '../details.ts';
import { keyOf } from '../ids.ts';
import { groupName } from '../names.ts';
import { networkResources } from '../network/template.ts';
import { listOfferings, quotaSizeOf } from '../offerings.ts';
import type { AzureSession } from '../session.ts';
import { quotaKey, readUsages } from '../usages.ts';
import { byMarket, type MarketDemand } from './markets.ts';

const addressQuotas = ['PublicIPAddresses', 'IPv4StandardSkuPublicIpAddresses'];

/** The quotas that a resource of each type counts against. */
const quotasOfType: Record<string, string[]> = {
  'Microsoft.Compute/availabilitySets': ['availabilitySets'],
  'Microsoft.Network/natGateways': ['NatGateways'],
  'Microsoft.Network/networkSecurityGroups': ['NetworkSecurityGroups'],
  'Microsoft.Network/publicIPAddresses': addressQuotas,
  'Microsoft.Network/virtualNetworks': ['VirtualNetworks'],
};

/** A VM counts against the quotas while it is deallocated too, so powering one on or off changes nothing. */
export async function checkQuotas(session: AzureSession, demands: readonly Demand[]): Promise<Findings> {
  const findings: Findings = { faults: [], notes: [] };
  const { settings } = session;
  const all: MarketDemand[] = [];
  for (const demand of demands) all.push(...(await byMarket(session, demand, findings)));
  const machines = all.filter(({ action }) => action !== 'on');
  const parts = demands.flatMap(({ network, cluster }) =>
    network ? networkResources(cluster, settings, groupName(cluster)) : [],
  );
  const look = <T>(subject: string, permission: string, read: Promise<T>): Promise<T | undefined> =>
    optionalLook(findings, { subject, permission }, session.attempt('read the quotas', read));
  const [compute, network, sizes] = await Promise.all([
    machines.length > 0
      ? look('The vCPU quota', 'Microsoft.Compute/locations/usages/read', readUsages(session, 'Compute'))
      : undefined,
    parts.length > 0 || machines.some(({ action }) => action === 'launch')
      ? look(
          'The quota of networks and addresses',
          'Microsoft.Network/locations/usages/read',
          readUsages(session, 'Network'),
        )
      : undefined,
    machines.length > 0 ? look('The vCPU quota', 'Microsoft.Compute/skus/read', sizesOf(session, demands)) : undefined,
  ]);

  const coresOf = (type: string, market: Market): Usage => {
    const size = sizes?.get(keyOf(type));
    // A reservation holds its vCPUs whether or not a VM uses them.
    if (!size || market === 'reserved') return {};
    // Spot VMs have one quota of their own, for all families.
    return counting(market === 'spot' ? ['lowPriorityCores'] : ['cores', size.family], size.cpus);
  };
  // Each type in each market is one more choice to `fitQuotas`.
  const cores = new Map<string, Usage>();
  const choiceOf = (market: Market, type: string): string => {
    cores.set(`${market} ${type}`, coresOf(type, market));
    return `${market} ${type}`;
  };
  const choices = machines.map(({ markets, types, ...rest }) => ({
    ...rest,
    types: markets.flatMap((market) => types.map((type) => choiceOf(market, type))),
  }));
  const usageOf = ({ action, pool }: MachineDemand, choice: string): Usage =>
    totalUsage([cores.get(choice) ?? {}, action === 'launch' ? partsOfNode(pool.publicIp) : {}]);
  const released = totalUsage(
    demands.flatMap(({ released: nodes }) =>
      nodes.flatMap(({ action, machine }) => {
        if (action === 'off') return [];
        return [
          coresOf(machine.type, machine.market ?? 'on-demand'),
          action === 'remove' ? partsOfNode(machine.publicIp !== null) : {},
        ];
      }),
    ),
  );
  const quotas = [...(compute ?? []), ...(network ?? [])].map(([id, { title, left }]): Quota => ({
    id,
    unit: `${title} in ${settings.location}`,
    left: left + (released[id] ?? 0),
    fix: `Ask for more under Quotas in the Azure portal${id.endsWith('family') ? ', or choose a size of another family' : ''}.`,
  }));
  const fixed = totalUsage(parts.map(({ type }) => counting(quotasOfType[type] ?? [], 1)));
  const { faults, notes } = fitQuotas(quotas, { fixed, machines: choices, usageOf });
  return { faults: [...findings.faults, ...faults], notes: [...findings.notes, ...notes] };
}

function partsOfNode(hasAddress: boolean): Usage {
  return counting(['virtualMachines', 'NetworkInterfaces', ...(hasAddress ? addressQuotas : [])], 1);
}

function counting(names: string[], count: number): Usage {
  return Object.fromEntries(names.map((name) => [quotaKey(name), count]));
}

/** By type. Azure is asked only if the records do not have them all. */
async function sizesOf(session: AzureSession, demands: readonly Demand[]): Promise<Map<string, QuotaSize>> {
  const byType = (sizes: QuotaSize[]): Map<string, QuotaSize> => new Map(sizes.map((size) => [keyOf(size.name), size]));
  const known = byType(demands.flatMap(({ cluster }) => detailsOf(cluster).sizes ?? []));
  const types = demands.flatMap(({ machines, released }) => [
    ...machines.flatMap((demand) => demand.types),
    ...released.map(({ machine }) => machine.type),
  ]);
  return types.every((type) => known.has(keyOf(type)))
    ? known
    : byType((await listOfferings(session)).map(quotaSizeOf));
}
