import { paginateDescribeInstanceTypes } from '@aws-sdk/client-ec2';
import type { Demand, MachineDemand } from '../../../cloud/demand.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { optionalLook } from '../../../cloud/optional-look.ts';
import type { Quota, QuotaNeeds } from '../../../cloud/quota.ts';
import { marketsOf } from '../../../model/placement.ts';
import { describeInstances } from '../machines.ts';
import { collect } from '../pages.ts';
import type { AwsSession } from '../session.ts';
import { readLimit } from './account.ts';
import { type AwsQuota, vcpuQuotaOf } from './quota-codes.ts';
import { networkNeeds, vcpusInUse } from './usage.ts';

/** The quotas that these demands draw on, as far as they can be read, and what the demands take of them. */
export async function readQuotas(
  session: AwsSession,
  demands: readonly Demand[],
  findings: Findings,
): Promise<{ quotas: Quota[] } & Omit<QuotaNeeds, 'machines'>> {
  const look = <T>(subject: string, permission: string, read: Promise<T>): Promise<T | undefined> =>
    optionalLook(findings, { subject, permission }, session.attempt('read it', read));
  const machines = demands.flatMap((demand) => demand.machines);
  const needs = networkNeeds(session, demands);
  const ofMachines = machines.flatMap((demand) =>
    inEveryMarket(demand).types.flatMap((choice) => quotaOf(choice) ?? []),
  );
  const vcpuQuotas = [...new Map(ofMachines.map((quota) => [quota.code, quota])).values()];
  const all = [...needs.map(({ quota }) => quota), ...vcpuQuotas];

  const [limits, networkUse, vcpus, running] = await Promise.all([
    look(
      'The room in the quotas',
      'servicequotas:GetServiceQuota',
      Promise.all(all.map((one) => readLimit(session, one))),
    ),
    Promise.all(
      needs.map(({ quota, permission, readUsed }) => look(`The use of ${quota.unit}`, permission, readUsed())),
    ),
    vcpuQuotas.length > 0
      ? look('The vCPU count of the sizes', 'ec2:DescribeInstanceTypes', readVcpus(session, machines))
      : undefined,
    vcpuQuotas.length > 0
      ? // Pending and stopping instances do not count.
        look(
          'The use of vCPUs',
          'ec2:DescribeInstances',
          describeInstances(session, [{ Name: 'instance-state-name', Values: ['running'] }]),
        )
      : undefined,
  ]);
  const released = new Set(demands.flatMap((demand) => demand.released.map(({ machine }) => machine.id)));
  const staying = running?.filter(({ InstanceId = '' }) => !released.has(InstanceId)) ?? [];
  const used = [...networkUse, ...vcpuQuotas.map((quota) => vcpusInUse(staying, quota, (type) => vcpus?.get(type)))];
  return {
    quotas: all.flatMap((quota, index) => {
      const limit = limits?.[index];
      if (limit === undefined) return [];
      return { id: quota.code, unit: quota.unit, left: limit - (used[index] ?? 0), fix: fixFor(session, quota, limit) };
    }),
    fixed: Object.fromEntries(needs.map(({ quota, count }) => [quota.code, count])),
    usageOf({ pool, action }, choice) {
      const [market, type] = choice.split(' ');
      // Which of a pool's stopped nodes are reserved is not known here.
      if (market === 'reserved') return action === 'launch' && pool.reservation ? { [pool.reservation]: 1 } : {};
      const quota = quotaOf(choice);
      return quota ? { [quota.code]: vcpus?.get(type) ?? 0 } : {};
    },
  };
}

/** For `usageOf`: a demand whose `types` are each a market and a type, such as `spot c5.large`. */
export function inEveryMarket(demand: MachineDemand): MachineDemand {
  // A machine that is powered on or resized has been stopped, so it is not spot.
  const usable = marketsOf(demand.pool).filter((market) => demand.action === 'launch' || market !== 'spot');
  const markets = usable.length > 0 ? usable : ['on-demand'];
  return { ...demand, types: markets.flatMap((market) => demand.types.map((type) => `${market} ${type}`)) };
}

/** A reservation has counted against the quota since it was made. */
function quotaOf(choice: string): AwsQuota | undefined {
  const [market, type = ''] = choice.split(' ');
  return market === 'reserved' ? undefined : vcpuQuotaOf(type, market === 'spot');
}

async function readVcpus(
  { ec2: client }: AwsSession,
  machines: readonly MachineDemand[],
): Promise<Map<string | undefined, number | undefined>> {
  const Filters = [{ Name: 'instance-type', Values: [...new Set(machines.flatMap(({ types }) => types))] }];
  const types = await collect(paginateDescribeInstanceTypes({ client }, { Filters }), (page) => page.InstanceTypes);
  return new Map(types.map(({ InstanceType, VCpuInfo }) => [InstanceType, VCpuInfo?.DefaultVCpus]));
}

function fixFor({ settings: { region } }: AwsSession, { service, code }: AwsQuota, limit: number): string {
  return (
    `Use fewer, or ask for more than ${limit} with \`aws service-quotas request-service-quota-increase ` +
    `--region ${region} --service-code ${service} --quota-code ${code} --desired-value N\`.`
  );
}
