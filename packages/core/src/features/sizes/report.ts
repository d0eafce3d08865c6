import type { Fault } from '../../base/errors.ts';
import { plural } from '../../base/wording.ts';
import { meets } from '../../cloud/sizing.ts';
import { type Cell, paragraph, spaced, span, table } from '../../engine/report/layout.ts';
import { dateJson, formatAmount } from '../../engine/report/money.ts';
import { type Line, type Report, textOf } from '../../engine/report/report.ts';
import { formatGpus } from '../../model/gpu.ts';
import { exact } from '../../model/money.ts';
import { formatWish, type SizeWish } from '../../model/size-wish.ts';
import { byCurrency } from './order.ts';
import type { PricedOffer } from './prices.ts';
import { caveatWords, inGb, whyNoMatch } from './wording.ts';

export interface CloudSizes {
  name: string;
  offers: PricedOffer[];
  notes: string[];
  whyUnknown: string;
}

export type SizesError = Fault & { cloud: string | null };

interface Listing {
  wish: SizeWish;
  clouds: CloudSizes[];
  errors: SizesError[];
  showsAll: boolean;
}

type Row = PricedOffer & { cloud: string };

const usualRows = 20;
/** However many currencies there are, each shows this many. */
const leastRowsInGroup = 5;
const usualWidth = 80;

export function sizesReport(listing: Listing): Report {
  const { wish, clouds, errors, showsAll } = listing;
  const matching = clouds.flatMap(({ name, offers }) =>
    offers.flatMap((offer) => (meets(offer, wish) ? { ...offer, cloud: name } : [])),
  );
  const startable = matching.filter(({ room }) => showsAll || room !== 0);
  const groups = byCurrency(startable);
  const most = showsAll ? Infinity : Math.max(leastRowsInGroup, Math.floor(usualRows / groups.length));
  const shown = groups.flatMap((group) => group.slice(0, most));
  const withoutQuota = matching.length - startable.length;
  const notes = clouds.flatMap(({ name, notes: own, whyUnknown }) => [
    ...own.map((note) => `${name}: ${note}`),
    ...(whyUnknown && shown.some(({ cloud, price }) => cloud === name && !price) ? [whyUnknown] : []),
  ]);
  const currencies = groups.flatMap(([first]) => first?.price?.currency ?? []);
  const footer = [
    currencies.length > 1 && `${currencies.join(' and ')} are sorted apart, and not converted.`,
    shown.length < startable.length &&
      `${shown.length} of ${startable.length} shown. Narrow them with --cpus, --memory or --gpu, or add --all.`,
    withoutQuota > 0 && `Left out for lack of quota: ${plural(withoutQuota, 'type')}. --all shows them.`,
  ].flatMap((line) => (line ? paragraph(line, 'faint') : []));
  return {
    json: { sizes: groups.flat().map(sizeJson), withoutQuota, errors, warnings: notes },
    lines: spaced(matching.length > 0 ? sizeTable(shown, listing) : noMatch(listing), footer),
    warnings: [
      ...errors.map(({ cloud, message }) =>
        cloud === null || message.startsWith(cloud) ? message : `${cloud}: ${message}`,
      ),
      ...notes,
    ],
    outcome: errors.length === 0 ? 'done' : clouds.length > 0 ? 'partial' : 'failed',
  };
}

function noMatch({ wish, clouds, errors }: Listing): Line[] {
  if (clouds.length === 0) return errors.length === 0 ? paragraph('There is no cloud to list.') : [];
  const offers = clouds.flatMap((cloud) => cloud.offers);
  const names = clouds.map(({ name }) => name).join(' or ');
  return paragraph(`No type on ${names} has ${formatWish(wish)}.\n${whyNoMatch(offers, wish)}`);
}

function sizeTable(rows: readonly Row[], { showsAll, clouds }: Listing): Line[] {
  const all: [title: string, cellOf: (row: Row) => Cell][] = [
    ['CLOUD', ({ cloud }) => (clouds.length > 1 ? cloud : null)],
    ['TYPE', ({ type }) => type],
    ['CPUS', ({ cpus }) => cpus],
    ['GB', ({ memoryMb }) => inGb(memoryMb)],
    ['GPUS', ({ gpus }) => gpus && formatGpus(gpus)],
    ['PER HOUR', ({ price }) => (price ? `${formatAmount(price.amount)} ${price.currency}` : span('unknown', 'faint'))],
    ['QUOTA', ({ room }) => (showsAll && room !== null ? span(String(room), room === 0 ? 'bad' : 'plain') : null)],
    ['NOTES', (row) => traitsOf(row).join(', ') || null],
  ];
  const used = all.filter(([, cellOf]) => rows.some((row) => cellOf(row) !== null));
  const draw = (columns: typeof all): Line[] =>
    table(
      columns.map(([title]) => title),
      rows.map((row) => columns.map(([title, cellOf]) => cellOf(row) ?? (title === 'NOTES' ? '' : null))),
    );
  if (rows.length === 0) return [];
  const whole = draw(used);
  const fits = showsAll || whole.every((line) => textOf(line).length <= usualWidth);
  return fits ? whole : draw(used.filter(([title]) => title !== 'NOTES'));
}

function traitsOf({ architecture, caveat, fabric, localNvmeGb }: Row): string[] {
  return [
    architecture === 'arm64' && 'arm64',
    caveat && caveatWords[caveat],
    fabric && 'fabric',
    localNvmeGb && 'NVMe',
  ].flatMap((word) => word || []);
}

function sizeJson({ cloud, type, cpus, memoryMb, gpus, price, room, ...traits }: Row): object {
  return {
    cloud,
    type,
    cpus,
    memoryGb: inGb(memoryMb),
    gpus: gpus && {
      count: gpus.count,
      vendor: gpus.vendor,
      model: gpus.model,
      memoryGb: gpus.memoryMb && inGb(gpus.memoryMb),
    },
    ...traits,
    quota: room,
    hourly: price && { amount: exact(price.amount), currency: price.currency, asOf: dateJson(price.asOf) },
  };
}
