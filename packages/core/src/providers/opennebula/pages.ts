import * as z from 'zod';
import type { OpenNebulaSession } from './session.ts';
import { element, repeated } from './xml.ts';

const pageSize = 200;
const overlap = 20;
const owners = { mine: -3, anyone: -2 };

/** How one kind of thing is listed. */
export interface PoolMethod<T> {
  method: string;
  /** Its element, such as `VM`. */
  tag: string;
  schema: z.ZodType<T>;
  /** What the method takes after the range. */
  filters?: number[];
}

/**
 * Pages go by offset, so a deletion between two of them would hide whatever moves up. Each page must therefore
 * hold something of the ones before, and if it does not, the reading steps back.
 */
export async function listAll<T extends { ID: string }>(
  session: OpenNebulaSession,
  { method, tag, schema, filters = [] }: PoolMethod<T>,
  whose: keyof typeof owners,
): Promise<T[]> {
  const root = `${tag}_POOL`;
  // The pool's element must be there: any other reply would read as if nothing existed.
  const poolSchema = z.record(
    z.literal(root),
    z
      .unknown()
      .nonoptional()
      .pipe(element({ [tag]: repeated(schema) })),
  );
  const seen = new Map<string, T>();
  for (let offset = 0; ;) {
    // An end below -1 is a page's size.
    const page =
      (await session.read(poolSchema, method, owners[whose], offset, -pageSize, ...filters))[root]?.[tag] ?? [];
    if (offset > 0 && !page.some(({ ID }) => seen.has(ID))) {
      offset = Math.max(0, offset - (pageSize - overlap));
      continue;
    }
    for (const item of page) seen.set(item.ID, item);
    if (page.length < pageSize) return [...seen.values()];
    offset += pageSize - overlap;
  }
}
