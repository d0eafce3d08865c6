import { stringify } from 'csv-stringify/sync';
import { dayMs } from '../../../base/clock.ts';
import { type Charge, cutEvery, groupsOf } from '../../../engine/cost/ledger/spending.ts';
import { span } from '../../../engine/report/layout.ts';
import { formatDay, formatNumber } from '../../../engine/report/money.ts';

const columns = [
  'day',
  'cluster',
  'cluster_id',
  'cloud',
  'pool',
  'person',
  'node_hours',
  'estimate',
  'currency',
  'unpriced',
];

/** A row for each day, pool, person and currency. What has no price has rows of its own, with no figure. */
export function spendingCsv(charges: readonly Charge[]): string {
  const groups = groupsOf(cutEvery(dayMs, charges), ({ since, account, pool, person, price }) =>
    JSON.stringify([formatDay(since), account.name, account.id, pool, person, price?.currency]),
  );
  const rows = groups.map(
    ({
      first: { since, account, pool, person },
      spent: {
        known: [money],
        unknown,
      },
      nodeHours,
    }) => [
      formatDay(since),
      account.name,
      account.id,
      account.cloud.name,
      pool,
      person,
      nodeHours,
      money?.amount,
      money?.currency,
      unknown.join(', '),
    ],
  );
  return stringify(rows, {
    header: true,
    columns,
    record_delimiter: 'windows',
    escape_formulas: true,
    cast: {
      // A spreadsheet may drop a leading space, and find a formula behind it.
      string: (text) => span(text).text.trim(),
      number: (figure) => formatNumber(figure, { useGrouping: false, maximumSignificantDigits: 9 }),
    },
  });
}
