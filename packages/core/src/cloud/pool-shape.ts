import { leastShape, type Shape } from '../model/policy.ts';
import type { Pool } from '../model/template.ts';

/** For a pool's resolution, from the shape of each of its types. Only a pool that autoscales has a use for it. */
export function shapeOfPool({ autoscale }: Pool, shapes: readonly (Partial<Shape> | undefined)[]): { shape?: Shape } {
  const whole = shapes.map(({ cpus, memoryMb, gpus } = {}) =>
    cpus && memoryMb && gpus !== undefined && gpus >= 0 ? { cpus, memoryMb, gpus } : undefined,
  );
  const shape = autoscale && leastShape(whole);
  return shape ? { shape } : {};
}
