import { CallFaults } from '../../support/faults.ts';
import { startFaultyServer } from '../../support/faulty-server.ts';
import { locations } from './arm/world.ts';

const usual = {
  armRegionName: locations[0],
  type: 'Consumption',
  unitOfMeasure: '1 Hour',
  tierMinimumUnits: 0,
  effectiveStartDate: '2024-01-01T00:00:00Z',
};

function machine(armSkuName: string, retailPrice: number, ending = '', changes = {}) {
  const skuName = `${armSkuName.replace('Standard_', '').replaceAll('_', ' ')}${ending}`;
  const names = { serviceName: 'Virtual Machines', productName: 'Virtual Machines Dsv5 Series', meterName: skuName };
  return { ...usual, ...names, armSkuName, skuName, retailPrice, ...changes };
}

function disk(family: string, skuName: string, meter: string, retailPrice: number) {
  const names = { serviceName: 'Storage', productName: `${family} Managed Disks`, meterName: `${skuName} ${meter}` };
  return { ...usual, ...names, skuName, retailPrice, unitOfMeasure: '1/Month' };
}

function share(skuName: string, meter: string, retailPrice: number) {
  const names = { serviceName: 'Storage', productName: 'Premium Files', meterName: `${skuName} ${meter}` };
  return { ...usual, ...names, skuName, retailPrice, unitOfMeasure: '1 GB/Month' };
}

function network(serviceName: string, meterName: string, retailPrice: number, changes = {}) {
  return { ...usual, serviceName, productName: serviceName, skuName: 'Standard', meterName, retailPrice, ...changes };
}

/** Each right answer comes after the meters that could be taken for it. */
const meters: Record<string, any>[] = [
  machine('Standard_D4s_v5', 0.19, '', { armRegionName: 'elsewhere' }),
  machine('Standard_D4s_v5', 1100, '', { type: 'Reservation' }),
  machine('Standard_D4s_v5', 0.41, '', { productName: 'Virtual Machines Dsv5 Series Windows' }),
  machine('Standard_D4s_v5', 0.16, ' Low Priority', { productName: 'Virtual Machines Dsv5 Series Windows' }),
  machine('Standard_D4s_v5', 0.09, ' Spot', { productName: 'Virtual Machines Dsv5 Series Windows' }),
  machine('Standard_D4s_v5', 0.42, '', { productName: 'Dsv5 Series Cloud Services' }),
  machine('Standard_D4s_v5', 0.046, ' Low Priority'),
  machine('Standard_D4s_v5', 0.07, ' Spot', { effectiveStartDate: '2023-01-01T00:00:00Z' }),
  machine('Standard_D4s_v5', 0.08, ' Spot', { effectiveStartDate: '2999-01-01T00:00:00Z' }),
  machine('Standard_D4s_v5', 0.05, ' Spot'),
  machine('Standard_D4s_v5', 0.23),
  machine('Standard_B2als_v2', 0.04),
  machine('Standard_D2s_v6', 0.12, '', { productName: 'Virtual Machines Dsv6 Series' }),
  disk('Standard SSD', 'E4 LRS', 'Disk Mount', 0.3),
  disk('Standard SSD', 'E4 LRS', 'Disk', 2.19),
  disk('Standard SSD', 'E6 LRS', 'Disk', 4.38),
  disk('Standard HDD', 'S4 LRS', 'Disk', 1.46),
  disk('Premium SSD', 'P10 ZRS', 'Disk', 29.2),
  { ...disk('Premium SSD', 'Snapshots LRS', 'Snapshots', 0.145), unitOfMeasure: '1 GB/Month' },
  { ...disk('Standard HDD', 'Snapshots LRS', 'Snapshots', 0.0365), unitOfMeasure: '1 GB/Month' },
  share('Premium LRS', 'Snapshots', 0.12),
  share('Premium LRS', 'Provisioned', 0.146),
  share('Premium ZRS', 'Provisioned', 0.219),
  network('Virtual Network', 'Basic IPv4 Static Public IP', 0.0036),
  network('Virtual Network', 'Standard IPv4 Static Public IP', 0.005),
  network('NAT Gateway', 'Standard Data Processed', 0.044, { armRegionName: 'Global', unitOfMeasure: '1 GB' }),
  network('NAT Gateway', 'Standard Gateway', 0.045, { armRegionName: 'Global' }),
];

const exchangeRates: Record<string, number> = { USD: 1, EUR: 0.5 };

/** Stands in for the Retail Prices API, with two meters to a page. */
export async function startRetailPrices(tls?: { cert: string; key: string }) {
  const faults = new CallFaults();
  const switches: { garbage?: unknown; held?: Promise<unknown> } = {};

  function pageAt(url: URL) {
    const currencyCode = url.searchParams.get('currencyCode')!.replaceAll("'", '');
    const rate = exchangeRates[currencyCode];
    if (!rate) return { status: 400, body: { Error: { Code: 'BadRequest' } } };
    const terms = [...url.searchParams.get('$filter')!.matchAll(/(\w+) eq '((?:[^']|'')*)'/g)];
    const found = meters
      .filter((meter) => terms.every(([, field, value]) => meter[field === 'priceType' ? 'type' : field] === value))
      .map((meter) => ({ ...meter, currencyCode, retailPrice: meter.retailPrice * rate }));
    const end = Number(url.searchParams.get('$skip')) + 2;
    const next = new URL(url);
    next.searchParams.set('$skip', String(end));
    return { status: 200, body: { Items: found.slice(end - 2, end), NextPageLink: end < found.length ? next : null } };
  }

  const server = await startFaultyServer({
    faults,
    tls,
    read: ({ url, headers }) => ({ action: url.pathname, url, headers }),
    async answer({ action, url }) {
      await switches.held;
      if (action !== '/api/retail/prices') return { status: 404 };
      return switches.garbage ? { status: 200, body: switches.garbage } : pageAt(url);
    },
    refusal: ({ code, status }) => ({ status, body: { Error: { Code: code } } }),
  });
  return { ...server, faults, switches };
}
