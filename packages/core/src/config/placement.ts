import type * as z from 'zod';
import { defined } from '../base/defined.ts';
import { flag, listOf, scalar, text } from '../cloud/config/values.ts';
import type { Pool } from '../model/template.ts';
import type { Section } from './section.ts';

type Placement = Pick<Pool, 'spot' | 'spotFallback' | 'reservation' | 'zone' | 'zones' | 'fabric'>;

const spotChoice: z.ZodType<boolean | 'prefer'> = scalar(
  'true, false or prefer',
  'Write one of those three.',
  (value) => (/^prefer$/i.test(value) ? 'prefer' : flag.safeParse(value).data),
);

/** Where a pool's machines come from. */
export function readPlacement(section: Section): Placement {
  const spot = section.optional('spot', spotChoice) ?? false;
  const zone = section.optional('zone', text) ?? null;
  const zones = readZones(section);
  if (zone !== null && zones !== undefined)
    section.report(['zones'], 'A pool takes `zone` or `zones`, not both. Remove one of them.');
  return {
    spot: spot !== false,
    zone,
    ...defined({
      spotFallback: spot === 'prefer' || undefined,
      zones,
      reservation: section.optional('reservation', text),
      fabric: section.optional('fabric', flag) || undefined,
    }),
  };
}

function readZones(section: Section): Pool['zones'] {
  const zones = section.optional('zones', listOf(text));
  if (!zones) return undefined;
  const hasAny = zones.some((zone) => /^any$/i.test(zone));
  if (hasAny && zones.length === 1) return 'any';
  const twice = zones.find((zone, index) => zones.indexOf(zone) < index);
  if (zones.length === 0) section.report(['zones'], 'This list is empty. Name some zones, or write `zones: any`.');
  else if (hasAny) section.report(['zones'], '`any` stands alone. Write `zones: any`, or name each zone.');
  else if (twice !== undefined) section.report(['zones'], `${twice} is listed twice. Remove one.`);
  else if (zones.some((zone) => zone.includes(',')))
    section.report(['zones'], 'A list needs brackets, as in `zones: [a, b]`.');
  else return zones;
  return undefined;
}
