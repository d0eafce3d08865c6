import { Collection } from '../../../packages/core/src/store/collection.ts';

/**
 * Has each shelf read a file once after each write. Its own cache leaves out files that are under 50 ms old, as nearly all
 * are here, in case another process writes them. None does here, and those readings were a quarter of a run's time.
 */
export function cacheShelves(): void {
  const caches = new WeakMap<object, Map<string | undefined, unknown>>();
  const collection: any = Collection.prototype;
  for (const name of ['get', 'keys', 'put', 'jot', 'delete', 'discard', 'setAside']) {
    const method = collection[name];
    collection[name] = function (key?: string, record?: unknown) {
      const cache = caches.get(this) ?? new Map();
      caches.set(this, cache);
      if (name === 'get' || name === 'keys') {
        if (!cache.has(key)) cache.set(key, method.call(this, key));
        return cache.get(key);
      }
      cache.delete(key);
      cache.delete(undefined);
      return method.call(this, key, record);
    };
  }
}
