import type { Quota } from '../../../cloud/quota.ts';
import type { Sizing } from '../../../cloud/sizing.ts';
import { demoTypes } from './types.ts';

export function openSizing(readQuota: () => Promise<Quota>): Sizing {
  return {
    async list() {
      const { left } = await readQuota();
      const room = left === Infinity ? null : Math.max(0, left);
      return { offers: demoTypes.map((offer) => ({ ...offer, room })), notes: [] };
    },
  };
}
