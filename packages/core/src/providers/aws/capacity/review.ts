import type { TemplateProblem } from '../../../cloud/definition.ts';
import type { Pool } from '../../../model/template.ts';

const zoneName = /^[a-z]{2,4}(-[a-z]+)+-\d{1,2}(-[a-z0-9-]+|[a-z])$/;
const reservationName = /^(cr-([0-9a-f]{8}|[0-9a-f]{17})|arn:[\w-]+:resource-groups:[\w-]+:\d{12}:group\/[\w./-]+)$/;

export function* reviewCapacity(pool: Pool): Iterable<TemplateProblem> {
  const { zone, zones, reservation, fabric, image } = pool;
  const named = { zone: zone === null ? [] : [zone], zones: Array.isArray(zones) ? zones : [] };
  for (const [key, names] of Object.entries(named))
    for (const name of names.filter((text) => !zoneName.test(text)))
      yield { path: [key], message: `${name} is not a zone's name. Write it in full, like eu-west-1a.` };
  if (reservation !== undefined && !reservationName.test(reservation)) {
    yield {
      path: ['reservation'],
      message: `${reservation} is not a reservation. Write the id of a Capacity Reservation or Capacity Block, like cr-0123456789abcdef0, or the ARN of a resource group of them.`,
    };
  }
  if (fabric && /^debian-\d+$/.test(image))
    yield { path: ['fabric'], message: `The kernel of ${image} has no EFA driver. Use \`image: ubuntu-24.04\`.` };
}
