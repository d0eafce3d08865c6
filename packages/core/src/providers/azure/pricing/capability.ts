import * as z from 'zod';
import { MusterError } from '../../../base/errors.ts';
import { Http } from '../../../cloud/http/client.ts';
import { hasStatus } from '../../../cloud/http/errors.ts';
import type { PricedItem, Pricing, QuoteOptions } from '../../../cloud/pricing.ts';
import type { MachinePrices } from '../../../cloud/sizing.ts';
import { hoursInMonth, type Money } from '../../../model/money.ts';
import { azureTls } from '../connection.ts';
import type { AzureSession } from '../session.ts';
import { priceEndpointOf } from './billing.ts';

const meterSchema = z.object({
  currencyCode: z.string().regex(/^[A-Z]{3}$/),
  retailPrice: z.number(),
  tierMinimumUnits: z.number().default(0),
  effectiveStartDate: z.string().default(''),
  productName: z.string(),
  skuName: z.string(),
  armSkuName: z.string().nullish(),
  meterName: z.string(),
  unitOfMeasure: z.string(),
});
type PriceMeter = z.infer<typeof meterSchema>;

const pageSchema = z.object({ Items: z.array(meterSchema), NextPageLink: z.string().nullish() });

interface MeterQuery {
  fields: Record<string, string>;
  /** Tells apart what the fields do not. */
  fits?: (meter: PriceMeter) => boolean;
}

const service = "Azure's price list";
/** A region's VMs fill a dozen. */
const mostPages = 60;

const hoursInUnit = new Map([
  ['1 Hour', 1],
  ['1/Hour', 1],
  ['1/Month', hoursInMonth],
  ['1 GB/Month', hoursInMonth],
]);

const diskFamilies = new Map([
  ['standard', { letter: 'S', productName: 'Standard HDD Managed Disks', smallestGb: 32 }],
  ['standardssd', { letter: 'E', productName: 'Standard SSD Managed Disks', smallestGb: 4 }],
  ['premium', { letter: 'P', productName: 'Premium SSD Managed Disks', smallestGb: 4 }],
]);

/** A disk is billed as the least tier that holds it. The first holds 4 GB, and each next one twice as much. */
const diskTiers = [1, 2, 3, 4, 6, 10, 15, 20, 30, 40, 50, 60, 70, 80];

type PricingSession = Pick<AzureSession, 'settings' | 'clock'>;

export function openPricing(session: PricingSession): Pricing {
  const find = meterFinder(session);
  return {
    async quote(billable, asking) {
      const query = queryFor(billable, session.settings.location);
      const [meter] = query ? await find(query, asking) : [];
      return meter ? hourlyOf(meter) : null;
    },
  };
}

export async function machinePrices(session: PricingSession, asking: QuoteOptions): Promise<MachinePrices | null> {
  const fields = { serviceName: 'Virtual Machines', armRegionName: session.settings.location };
  const meters = await meterFinder(session)({ fields, fits: isMachineMeter({ spot: false }) }, asking);
  const entries = meters.flatMap((meter) => {
    const money = hourlyOf(meter);
    return money && meter.armSkuName ? [[meter.armSkuName.toLowerCase(), money.amount] as const] : [];
  });
  // Of a size's meters the newest must come last, to be the one that is kept.
  return meters[0] ? { currency: meters[0].currencyCode, hourly: Object.fromEntries(entries.toReversed()) } : null;
}

function hourlyOf({ unitOfMeasure, retailPrice, currencyCode }: PriceMeter): Money | null {
  const hours = hoursInUnit.get(unitOfMeasure);
  return hours ? { amount: retailPrice / hours, currency: currencyCode } : null;
}

/** The Retail Prices API, which takes no credentials and has no SDK. It finds the meters in force, newest first. */
function meterFinder({
  settings,
  clock,
}: PricingSession): (query: MeterQuery, asking: QuoteOptions) => Promise<PriceMeter[]> {
  const endpoint = priceEndpointOf(settings);
  const explain = ({ status }: { status: number }): { message: string } => ({
    message: `${service} at ${endpoint} refused the request (HTTP ${status}).`,
  });
  const http = new Http({ service, clock, explain, tls: azureTls() });
  return async (query, { currency, signal }) => {
    if (endpoint === null) return [];
    const read = (code: string): Promise<PriceMeter[]> => readMeters(http, urlOf(endpoint, query, code), signal);
    const meters = await read(currency ?? 'USD').catch((error: unknown) => {
      // It converts to a few currencies only.
      if (hasStatus(error, 400) && (currency ?? 'USD') !== 'USD') return read('USD');
      throw error;
    });
    return meters
      .filter((each) => each.retailPrice > 0 && each.tierMinimumUnits === 0 && (query.fits?.(each) ?? true))
      .filter(({ effectiveStartDate }) => !(Date.parse(effectiveStartDate) > clock.now()))
      .toSorted((a, b) => b.effectiveStartDate.localeCompare(a.effectiveStartDate));
  };
}

function isMachineMeter({
  spot,
  windows,
}: {
  spot: boolean;
  windows?: true | undefined;
}): (meter: PriceMeter) => boolean {
  return ({ productName, skuName, meterName }) =>
    /windows/i.test(productName) === (windows ?? false) &&
    !/cloud ?services|dedicated ?host/i.test(productName) &&
    !/low priority/i.test(skuName) &&
    !/(expired|free)$/i.test(meterName) &&
    /\bspot\b/i.test(skuName) === spot;
}

function queryFor(billable: PricedItem, armRegionName: string): MeterQuery | null {
  if (billable.kind === 'machine')
    return {
      fields: { serviceName: 'Virtual Machines', armRegionName, armSkuName: billable.type },
      fits: isMachineMeter(billable),
    };
  if (billable.kind === 'filesystem')
    return {
      fields: {
        serviceName: 'Storage',
        armRegionName,
        productName: 'Premium Files',
        skuName: billable.type.replace('_', ' '),
      },
      // The same SKU has meters for snapshots and for bursts.
      fits: ({ meterName }) => meterName.endsWith(' Provisioned'),
    };
  if (billable.kind === 'disk') return diskQuery(billable, armRegionName);
  // Incremental snapshots and a gallery's images lie on standard storage, whatever their disk's type.
  if (billable.kind === 'snapshot') {
    const product = { productName: 'Standard HDD Managed Disks', skuName: 'Snapshots LRS' };
    return { fields: { serviceName: 'Storage', armRegionName, ...product } };
  }
  if (billable.kind === 'address')
    return { fields: { serviceName: 'Virtual Network', armRegionName, meterName: 'Standard IPv4 Static Public IP' } };
  // NAT gateways are listed under no region.
  const zone = armRegionName.startsWith('usgov') ? 'US Gov' : 'Global';
  return { fields: { serviceName: 'NAT Gateway', armRegionName: zone, meterName: 'Standard Gateway' } };
}

function diskQuery({ type, sizeGb }: Extract<PricedItem, { kind: 'disk' }>, armRegionName: string): MeterQuery | null {
  const [name = '', redundancy = ''] = type.split('_');
  const family = diskFamilies.get(name.toLowerCase());
  const tier = family && diskTiers.find((_, index) => 4 * 2 ** index >= Math.max(sizeGb, family.smallestGb));
  if (!family || tier === undefined) return null;
  const skuName = `${family.letter}${tier} ${redundancy.toUpperCase()}`;
  return {
    fields: { serviceName: 'Storage', armRegionName, productName: family.productName, skuName },
    // The same SKU has meters for operations, and for mounts of a shared disk.
    fits: ({ meterName }) => / Disks?$/.test(meterName),
  };
}

/** `Consumption` leaves out reservations and the prices for Dev/Test subscriptions. */
function urlOf(endpoint: string, { fields }: MeterQuery, currency: string): string {
  const filter = Object.entries({ ...fields, priceType: 'Consumption' })
    .map(([field, value]) => `${field} eq '${value.replaceAll("'", "''")}'`)
    .join(' and ');
  return `${endpoint}/api/retail/prices?currencyCode='${currency}'&$filter=${encodeURIComponent(filter)}`;
}

async function readMeters(http: Http, first: string, signal: AbortSignal): Promise<PriceMeter[]> {
  const meters: PriceMeter[] = [];
  for (let url = first, pages = 0; pages < mostPages; pages++) {
    const { Items, NextPageLink } = await http.json({ method: 'GET', url, signal }, pageSchema);
    meters.push(...Items);
    if (!NextPageLink) return meters;
    if (!URL.canParse(NextPageLink) || new URL(NextPageLink).origin !== new URL(first).origin)
      throw new MusterError(
        'unavailable',
        `${service} links to its next page on another host, which Muster does not follow.`,
      );
    url = NextPageLink;
  }
  throw new MusterError('unavailable', `${service} has over ${mostPages} pages for one request. Check price_endpoint.`);
}
