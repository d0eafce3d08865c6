import {
  type InstanceTypeInfo,
  paginateDescribeInstanceTypeOfferings,
  paginateDescribeInstanceTypes,
} from '@aws-sdk/client-ec2';
import pLimit from 'p-limit';
import { grouped } from '../../../base/grouping.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { optionalLook } from '../../../cloud/optional-look.ts';
import { meets, roomIn, roomInAny, type SizeOffer, type Sizing, spotnessOf } from '../../../cloud/sizing.ts';
import { describeInstances } from '../machines.ts';
import { collect } from '../pages.ts';
import { readFreePlanTypes, readLimit } from '../preflight/account.ts';
import { vcpuQuotaOf } from '../preflight/quota-codes.ts';
import { vcpusInUse } from '../preflight/usage.ts';
import type { AwsSession } from '../session.ts';
import { toOffer } from './offer.ts';
import { suitabilityFor } from './suitability.ts';

interface ListedType {
  info: InstanceTypeInfo;
  offer: SizeOffer;
}

/** Service Quotas allows few calls a second. */
const mostQuotaReads = 3;

export function openSizing(session: AwsSession): Sizing {
  let region: Promise<ListedType[]> | undefined;
  return {
    prices: async (asking) => (await import('../pricing/capability.ts')).machinePrices(session, asking),
    async list(query) {
      const findings: Findings = { faults: [], notes: [] };
      const [all, free, suits] = await Promise.all([
        (region ??= session.attempt('list the instance types', listTypes(session))),
        optionalLook(
          findings,
          { subject: 'Whether the account is on the Free plan', permission: 'freetier:GetAccountPlanState' },
          session.attempt('read it', readFreePlanTypes(session)),
        ),
        query.target && session.attempt('look up the image and the subnets', suitabilityFor(session, query.target)),
      ]);
      if (free) findings.notes.push("This account is on AWS's Free plan, which allows only a few small types.");
      const offers = all
        .filter(({ offer }) => free?.some(({ InstanceType }) => InstanceType === offer.type) ?? true)
        .flatMap(({ info, offer }) => ((suits?.(info, offer) ?? true) ? offer : []));
      const markets = spotnessOf(query);
      const wanted = offers.filter((offer) => meets(offer, query.wish));
      const left = await optionalLook(
        findings,
        { subject: 'The room in the quotas', permission: 'servicequotas:GetServiceQuota' },
        session.attempt('read it', readVcpusLeft(session, wanted, markets, all)),
      );
      const roomOf = ({ type, cpus }: SizeOffer): number | null =>
        roomInAny(markets.map((spot) => roomIn([[left?.get(vcpuQuotaOf(type, spot)?.code), cpus]])));
      return { offers: offers.map((offer) => ({ ...offer, room: roomOf(offer) })), notes: findings.notes };
    },
  };
}

async function listTypes({ ec2: client }: AwsSession): Promise<ListedType[]> {
  const [types, places] = await Promise.all([
    collect(paginateDescribeInstanceTypes({ client, pageSize: 100 }, {}), (page) => page.InstanceTypes),
    collect(
      paginateDescribeInstanceTypeOfferings({ client, pageSize: 1000 }, { LocationType: 'availability-zone' }),
      (page) => page.InstanceTypeOfferings,
    ),
  ]);
  const placesOf = grouped(places, ({ InstanceType }) => String(InstanceType));
  return types.flatMap((info) => {
    const zones = placesOf.get(String(info.InstanceType))?.flatMap(({ Location }) => Location ?? []);
    const offer = zones && toOffer(info, zones.toSorted());
    return offer ? { info, offer } : [];
  });
}

/** By the code of each quota that these types count against, in these markets. */
async function readVcpusLeft(
  session: AwsSession,
  offers: readonly SizeOffer[],
  markets: readonly boolean[],
  all: readonly ListedType[],
): Promise<Map<string | undefined, number | undefined>> {
  const each = offers.flatMap(({ type }) => markets.flatMap((spot) => vcpuQuotaOf(type, spot) ?? []));
  const quotas = [...new Map(each.map((quota) => [quota.code, quota])).values()];
  if (quotas.length === 0) return new Map();
  const [limits, running] = await Promise.all([
    pLimit(mostQuotaReads).map(quotas, (quota) => readLimit(session, quota)),
    describeInstances(session, [{ Name: 'instance-state-name', Values: ['running'] }]),
  ]);
  const vcpus = new Map(all.map(({ offer }) => [offer.type, offer.cpus]));
  return new Map(
    quotas.map((quota, index) => {
      const limit = limits[index];
      return [quota.code, limit && limit - vcpusInUse(running, quota, (type) => vcpus.get(type))];
    }),
  );
}
