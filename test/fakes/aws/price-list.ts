import { CallFaults } from '../../support/faults.ts';
import { startFaultyServer } from '../../support/faulty-server.ts';
import { xmlReply } from './proxy/wire.ts';

function product(service: string, attributes: object, unit: string, USD: string, regionCode = 'eu-west-1') {
  const term = (price: string) => ({
    'SKU.TERM': { priceDimensions: { 'SKU.TERM.RATE': { unit, beginRange: '0', pricePerUnit: { USD: price } } } },
  });
  const all: Record<string, string> = { regionCode, ...attributes };
  return { service, product: { attributes: all }, terms: { Reserved: term('0.001'), OnDemand: term(USD) } };
}

function instance(instanceType: string, price: string, changes = {}, region?: string) {
  const plain = {
    operatingSystem: 'Linux',
    preInstalledSw: 'NA',
    tenancy: 'Shared',
    licenseModel: 'No License required',
  };
  const attributes = { instanceType, ...plain, capacitystatus: 'Used', marketoption: 'OnDemand', ...changes };
  return product('AmazonEC2', attributes, 'Hrs', price, region);
}

const nat = (usagetype: string, unit: string, price: string) =>
  product('AmazonEC2', { productFamily: 'NAT Gateway', usagetype }, unit, price);
const snapshot = (usagetype: string, price: string) =>
  product('AmazonEC2', { productFamily: 'Storage Snapshot', usagetype }, 'GB-Mo', price);
const efs = (usagetype: string, price: string) =>
  product('AmazonEFS', { productFamily: 'Storage', usagetype }, 'GB-Mo', price);
const address = (usagetype: string, price: string) =>
  product('AmazonVPC', { group: 'VPCPublicIPv4Address', usagetype }, 'Hrs', price);

/** Each right answer comes after the products that could be taken for it. */
const products = [
  instance('c5.large', '0.085', {}, 'us-east-1'),
  instance('c5.large', '0.095', { operatingSystem: 'Windows', licenseModel: 'Bring your own license' }),
  instance('c5.large', '0.256', { operatingSystem: 'Windows', preInstalledSw: 'SQL Web' }),
  instance('c5.large', '0.188', { operatingSystem: 'Windows' }),
  instance('c5.large', '0.164', { preInstalledSw: 'SQL Web' }),
  instance('c5.large', '0.102', { tenancy: 'Dedicated' }),
  instance('c5.large', '0.097', { capacitystatus: 'UnusedCapacityReservation' }),
  instance('c5.large', '0.5', { marketoption: 'CapacityBlock' }),
  instance('c5.large', '0.0960000000'),
  instance('t3.small', '0.0228000000'),
  instance('p5.48xlarge', '0.0000000000'),
  product('AmazonEC2', { productFamily: 'System Operation', volumeApiName: 'gp3' }, 'IOPS-Mo', '0.0055'),
  product('AmazonEC2', { productFamily: 'Storage', volumeApiName: 'gp2' }, 'GB-Mo', '0.11'),
  product('AmazonEC2', { productFamily: 'Storage', volumeApiName: 'gp3' }, 'GB-Mo', '0.073'),
  snapshot('EU-EBS:SnapshotArchiveStorage', '0.0125'),
  snapshot('EU-EBS:SnapshotUsage.outposts', '0.027'),
  snapshot('EU-EBS:SnapshotUsage', '0.0365'),
  efs('EU-IATimedStorage-ByteHrs', '0.025'),
  efs('EU-TimedStorage-Z-ByteHrs', '0.176'),
  efs('EU-TimedStorage-ByteHrs', '0.365'),
  nat('EU-NatGateway-Bytes', 'GB', '0.05'),
  nat('EU-RegionalNatGateway-Hours', 'Hrs', '0.09'),
  nat('EU-NatGateway-Hours', 'Hrs', '0.048'),
  address('EU-PublicIPv4:IdleAddress', '0.006'),
  address('EU-PublicIPv4:InUseAddress', '0.005'),
];

const spotPrices = [
  ['c5.large', 'Windows', 'eu-west-1a', '0.13'],
  ['c5.large', 'Linux/UNIX', 'eu-west-1a', '0.031'],
  ['c5.large', 'Linux/UNIX', 'eu-west-1b', '0.042'],
].map(([instanceType, productDescription, availabilityZone, spotPrice]) => ({
  instanceType,
  productDescription,
  availabilityZone,
  spotPrice,
}));

/** Stands in for the Price List and for EC2's spot prices, with one item to a page. moto has neither's real shape. */
export async function startPriceList() {
  const faults = new CallFaults();
  const switches: { garbage?: unknown } = {};
  const pageOf = <T>(items: T[], token = '0') => ({
    items: items.slice(Number(token), Number(token) + 1),
    next: Number(token) + 1 < items.length ? String(Number(token) + 1) : undefined,
  });

  function listProducts({ ServiceCode, Filters, NextToken }: any) {
    const found = products.filter(
      ({ service, product: { attributes } }) =>
        service === ServiceCode && Filters.every(({ Field, Value }: any) => attributes[Field] === Value),
    );
    const { items, next } = pageOf(found, NextToken);
    return { PriceList: items.map((item) => JSON.stringify(item)), NextToken: next };
  }

  function listSpotPrices(params: Record<string, string>) {
    const found = spotPrices.filter(
      ({ instanceType, productDescription, availabilityZone }) =>
        instanceType === params['Filter.1.Value.1'] &&
        Object.values(params).includes(productDescription) &&
        availabilityZone === (params.AvailabilityZone ?? availabilityZone),
    );
    const { items, next = '' } = pageOf(found, params.NextToken);
    return xmlReply({ DescribeSpotPriceHistoryResponse: { spotPriceHistorySet: { item: items }, nextToken: next } })
      .body;
  }

  const server = await startFaultyServer({
    faults,
    read({ headers, text }) {
      const target = headers['x-amz-target']?.toString().split('.')[1];
      const params = target ? JSON.parse(text) : Object.fromEntries(new URLSearchParams(text));
      return { action: target ?? params.Action, params, signature: headers.authorization };
    },
    answer: ({ action, params }) => ({
      status: 200,
      body: switches.garbage ?? (action === 'GetProducts' ? listProducts(params) : listSpotPrices(params)),
    }),
    refusal: ({ code, message, status }) => ({ status, body: { __type: code, message } }),
  });
  return { ...server, faults, switches };
}
