import { plainOffer, roomIn, shapesFor, type Sizing } from '../../../cloud/sizing.ts';
import { readMemory } from '../capacity.ts';
import type { LocalHost } from '../host.ts';
import { faultOfSize, typeOf } from '../sizes.ts';

/** A machine may have any shape. The computer's memory is the only quota. */
export function openSizing(host: LocalHost): Sizing {
  return {
    async list({ wish }) {
      const { totalMb, usedMb } = await host.attempt('check the memory', readMemory(host));
      const offers = shapesFor(wish).flatMap((shape) => {
        const size = `${shape.cpus}cpu-${shape.memoryMb}mb`;
        if (faultOfSize(size) || shape.memoryMb > totalMb) return [];
        return { ...plainOffer(typeOf(size), shape), room: roomIn([[totalMb - usedMb, shape.memoryMb]]) };
      });
      return { offers, notes: [] };
    },
  };
}
