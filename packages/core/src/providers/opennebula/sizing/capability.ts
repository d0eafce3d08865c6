import type { Findings } from '../../../cloud/findings.ts';
import { optionalLook } from '../../../cloud/optional-look.ts';
import { plainOffer, roomIn, shapesFor, type Sizing } from '../../../cloud/sizing.ts';
import { wantsGpu } from '../../../model/size-wish.ts';
import { identify } from '../identity.ts';
import { chargedToBoth, metric, readQuotas } from '../preflight/quotas.ts';
import type { OpenNebulaSession } from '../session.ts';
import { typeOf } from '../sizes.ts';

/** OpenNebula has no types: a VM gets the CPUs and the memory that are asked for. */
export function openSizing(session: OpenNebulaSession): Sizing {
  return {
    async list({ wish }) {
      const findings: Findings = { faults: [], notes: [] };
      await session.attempt('sign in', identify(session));
      const read = await Promise.all(
        (['user', 'group'] as const).map((holder) =>
          optionalLook(
            findings,
            { subject: `The ${holder}'s quota` },
            session.attempt('read it', readQuotas(session, holder)),
          ),
        ),
      );
      const quotas = read.flatMap((some) => some ?? []);
      const offers = shapesFor(wish).map((shape) => {
        const amounts = Object.entries({ VMS: 1, CPU: shape.cpus, MEMORY: shape.memoryMb });
        const usage = chargedToBoth(
          Object.fromEntries(
            amounts.flatMap(([name, each]) => [name, `RUNNING_${name}`].map((key) => [metric('VM', key), each])),
          ),
        );
        return {
          ...plainOffer(typeOf(shape), shape),
          room: roomIn(quotas.map(({ id, left }) => [left, usage[id] ?? 0])),
        };
      });
      if (wantsGpu(wish))
        findings.notes.push("On OpenNebula a GPU comes with a VM template. Name that in the pool's `template`.");
      return { offers, notes: findings.notes };
    },
  };
}
