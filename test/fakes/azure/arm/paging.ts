import { ok, type Call, type Reply } from './wire.ts';
import type { World } from './world.ts';

/** One page, in the order of ids, so that a change between two pages loses no other item. */
export function page<T extends { id: string }>(
  world: World,
  { url }: Call,
  items: T[],
  view: (item: T) => unknown = (item) => item,
): Reply {
  const size = Math.min(world.faults.pageSize, Number(url.searchParams.get('$top') ?? Infinity));
  const after = Buffer.from(url.searchParams.get('$skiptoken') ?? '', 'base64url').toString();
  const rest = items
    .map((item) => ({ key: item.id.toLowerCase(), item }))
    .filter(({ key }) => key > after)
    .toSorted((a, b) => (a.key < b.key ? -1 : 1));
  const value = rest.slice(0, size).map(({ item }) => view(item));
  if (rest.length <= size) return ok({ value });
  const next = new URL(url);
  next.searchParams.set('$skiptoken', Buffer.from(rest[size - 1].key).toString('base64url'));
  return ok({ value, nextLink: next.href });
}
