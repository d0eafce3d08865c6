import * as z from 'zod';
import { MusterError } from '../../base/errors.ts';
import type { ServiceCall, OpenStackSession } from './session.ts';

const linksSchema = z.array(z.object({ rel: z.string(), href: z.string() })).default([]);

/** Every item under `key`. Of a link to the next page only the marker is used, so the token cannot be led elsewhere. */
export async function listAll<T>(
  session: OpenStackSession,
  { service, path, query, key }: Pick<ServiceCall, 'service' | 'path' | 'query'> & { key: string },
  itemSchema: z.ZodType<T>,
): Promise<T[]> {
  const pageSchema = z
    .record(z.string(), z.unknown())
    .transform((body): unknown => ({ items: body[key], links: body[`${key}_links`], next: body.next }))
    .pipe(z.object({ items: z.array(itemSchema), links: linksSchema, next: z.string().nullish() }));
  const pages: T[][] = [];
  const markers = new Set<string>();
  for (let marker: string | undefined; ;) {
    const { items, links, next } = await session.json(
      { service, method: 'GET', path, query: { ...query, marker } },
      pageSchema,
    );
    pages.push(items);
    const link = next ?? links.find(({ rel }) => rel === 'next')?.href;
    if (link === undefined || items.length === 0) return pages.flat();
    marker = new URLSearchParams(link.split('?')[1]).get('marker') ?? undefined;
    if (marker === undefined || markers.has(marker))
      throw new MusterError(
        'unavailable',
        `OpenStack's list of ${key} has a missing or repeated marker for its next page. Try again.`,
      );
    markers.add(marker);
  }
}
