import { paginateDescribeSpotPriceHistory } from '@aws-sdk/client-ec2';
import { paginateGetProducts, PricingClient } from '@aws-sdk/client-pricing';
import * as z from 'zod';
import { MusterError } from '../../../base/errors.ts';
import type { PricedItem, Pricing, QuoteOptions } from '../../../cloud/pricing.ts';
import type { MachinePrices } from '../../../cloud/sizing.ts';
import { hoursInMonth } from '../../../model/money.ts';
import { collect } from '../pages.ts';
import type { AwsSession } from '../session.ts';
import { currencyIn, priceEndpoint } from './billing.ts';

interface PriceListQuery {
  service: 'AmazonEC2' | 'AmazonVPC' | 'AmazonEFS';
  attributes: Record<string, string>;
  /** Tells apart what the attributes do not. A usage type starts with a code for its region, in most regions. */
  usage?: RegExp;
  unit: RegExp;
  unitsAnHour: number;
}

const dimensionSchema = z.object({
  unit: z.string(),
  beginRange: z.string().default('0'),
  pricePerUnit: z.record(z.string(), z.string()),
});

const productSchema = z.object({
  product: z.object({
    attributes: z.object({ usagetype: z.string().default(''), instanceType: z.string().default('') }),
  }),
  terms: z.object({
    OnDemand: z.record(z.string(), z.object({ priceDimensions: z.record(z.string(), dimensionSchema) })).default({}),
  }),
});

/** The credentials of these partitions are good for no Price List. */
const unlistedRegions = /^(us-gov|us-iso|eu-iso|eusc)/;

export function openPricing(session: AwsSession): Pricing {
  const { region } = session.settings;
  const client = connect(session);
  return {
    async quote(billable, { signal }) {
      const amount =
        billable.kind === 'machine' && billable.spot
          ? await session.attempt('read the spot prices', spotPrice(session, billable, signal))
          : (await session.attempt('read the Price List', listRates(session, client, queryFor(billable), signal)))[0]
              ?.amount;
      return amount === undefined ? null : { amount, currency: currencyIn(region) };
    },
  };
}

export async function machinePrices(session: AwsSession, { signal }: QuoteOptions): Promise<MachinePrices | null> {
  const rates = await session.attempt(
    'read the Price List',
    listRates(session, connect(session), machineQuery(), signal),
  );
  // As in a quote, a type's first rate is the one that is kept.
  const hourly = Object.fromEntries(rates.map(({ type, amount }) => [type, amount] as const).toReversed());
  return rates.length > 0 ? { currency: currencyIn(session.settings.region), hourly } : null;
}

function connect(session: AwsSession): PricingClient {
  const region = listRegionFor(session.settings.region);
  return session.connect((config) => new PricingClient({ ...config, region, endpoint: priceEndpoint() }));
}

/** The list is served from a few regions, each of which knows its whole partition. */
function listRegionFor(region: string): string {
  if (region.startsWith('cn-')) return 'cn-northwest-1';
  if (region.startsWith('eu-')) return 'eu-central-1';
  return region.startsWith('ap-') ? 'ap-south-1' : 'us-east-1';
}

const byTheHour = { service: 'AmazonEC2', unit: /^(hrs|hours?)$/i, unitsAnHour: 1 } as const;

/** With no `type` it is for every type. */
function machineQuery({ type, windows }: { type?: string; windows?: true | undefined } = {}): PriceListQuery {
  // That model means that the licence is in the price. Windows is also sold to those who bring their own.
  const system: PriceListQuery['attributes'] = windows
    ? { operatingSystem: 'Windows', licenseModel: 'No License required' }
    : { operatingSystem: 'Linux' };
  const plain = { preInstalledSw: 'NA', tenancy: 'Shared' };
  // Reservations and Capacity Blocks of the same type are products too.
  const onDemand = { capacitystatus: 'Used', marketoption: 'OnDemand' };
  return {
    ...byTheHour,
    attributes: { ...(type !== undefined && { instanceType: type }), ...system, ...plain, ...onDemand },
  };
}

function queryFor(billable: PricedItem): PriceListQuery {
  if (billable.kind === 'machine') return machineQuery(billable);
  if (billable.kind === 'disk') {
    const attributes = { productFamily: 'Storage', volumeApiName: billable.type };
    return { service: 'AmazonEC2', attributes, unit: /^GB-mo/i, unitsAnHour: billable.sizeGb / hoursInMonth };
  }
  const monthly = { service: 'AmazonEC2', unit: /^GB-mo/i, unitsAnHour: 1 / hoursInMonth } as const;
  // Regional Standard storage, whatever the throughput mode.
  if (billable.kind === 'filesystem')
    return {
      ...monthly,
      service: 'AmazonEFS',
      attributes: { productFamily: 'Storage' },
      usage: /(^|-)TimedStorage-ByteHrs$/,
    };
  if (billable.kind === 'snapshot') {
    return { ...monthly, attributes: { productFamily: 'Storage Snapshot' }, usage: /(^|-)EBS:SnapshotUsage$/ };
  }
  if (billable.kind === 'nat')
    return { ...byTheHour, attributes: { productFamily: 'NAT Gateway' }, usage: /(^|-)NatGateway-Hours$/ };
  const attributes = { group: 'VPCPublicIPv4Address' };
  return { ...byTheHour, service: 'AmazonVPC', attributes, usage: /PublicIPv4:InUseAddress$/ };
}

/** For one hour, each with its instance type if it has one. */
async function listRates(
  { settings: { region }, ec2 }: AwsSession,
  client: PricingClient,
  { service, attributes, usage, unit, unitsAnHour }: PriceListQuery,
  abortSignal: AbortSignal,
): Promise<{ type: string; amount: number }[]> {
  if (unlistedRegions.test(region) && !priceEndpoint()) return [];
  await requireOwnList(ec2, client);
  const Filters = Object.entries({ regionCode: region, ...attributes }).map(([Field, Value]) => ({
    Type: 'TERM_MATCH' as const,
    Field,
    Value,
  }));
  const pages = paginateGetProducts(
    { client, stopOnSameToken: true, pageSize: 100 },
    { ServiceCode: service, Filters },
    { abortSignal },
  );
  return (await collect(pages, (page) => page.PriceList))
    .map((text) => readProduct(String(text)))
    .filter(({ product }) => usage?.test(product.attributes.usagetype) ?? true)
    .flatMap(({ product, terms }) =>
      Object.values(terms.OnDemand)
        .flatMap((term) => Object.values(term.priceDimensions))
        .filter((dimension) => unit.test(dimension.unit) && Number(dimension.beginRange) === 0)
        .map(({ pricePerUnit }) => Number(pricePerUnit[currencyIn(region)]))
        .filter(isPrice)
        .map((rate) => ({ type: product.attributes.instanceType, amount: rate * unitsAnHour })),
    );
}

/** A profile can send EC2's calls elsewhere, which only the SDK can tell. */
async function requireOwnList(ec2: AwsSession['ec2'], client: PricingClient): Promise<void> {
  if (!(await ec2.config.serviceConfiguredEndpoint?.()) || (await client.config.serviceConfiguredEndpoint?.())) return;
  throw new MusterError(
    'config',
    "The AWS profile gives EC2 another endpoint, so Muster does not query AWS's Price List. Set AWS_ENDPOINT_URL_PRICING, or write `prices:`.",
  );
}

function readProduct(text: string): z.infer<typeof productSchema> {
  try {
    return productSchema.parse(JSON.parse(text));
  } catch {
    throw new Error('a product is not the JSON expected');
  }
}

/** The list has 0 for what is not sold that way. */
function isPrice(amount: number): boolean {
  return Number.isFinite(amount) && amount > 0;
}

/** That of the most expensive zone, if the pool names none. */
async function spotPrice(
  { ec2: client, clock }: AwsSession,
  { type, zone, windows }: Extract<PricedItem, { kind: 'machine' }>,
  abortSignal: AbortSignal,
): Promise<number | undefined> {
  const system = windows ? 'Windows' : 'Linux/UNIX';
  const pages = paginateDescribeSpotPriceHistory(
    { client, stopOnSameToken: true },
    {
      Filters: [{ Name: 'instance-type', Values: [type] }],
      ProductDescriptions: [system, `${system} (Amazon VPC)`],
      AvailabilityZone: zone ?? undefined,
      // A history that starts now holds the price in force in each zone.
      StartTime: new Date(clock.now()),
    },
    { abortSignal },
  );
  const history = await collect(pages, (page) => page.SpotPriceHistory);
  const prices = history.map(({ SpotPrice }) => Number(SpotPrice)).filter(isPrice);
  return prices.length > 0 ? Math.max(...prices) : undefined;
}
