import type { Request, World } from './world.ts';

/** It has no volumes. What needs one is tested on the real Cinder. */
export function cinder(_: World, { parts: [, kind] }: Request): unknown {
  if (kind === undefined) return { versions: [{ version: '3.70' }] };
  return kind === 'limits' ? { limits: { absolute: {} } } : { [kind]: [] };
}
