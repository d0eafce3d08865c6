import { isNotFound } from './errors.ts';

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** For a listing within a resource group, which is empty if the group is gone. */
export async function collectInGroup<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  try {
    for await (const item of items) all.push(item);
  } catch (error) {
    if (all.length > 0 || !isNotFound(error)) throw error;
  }
  return all;
}
