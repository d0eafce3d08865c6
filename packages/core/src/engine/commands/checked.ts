import { checkedPlan } from '../effects/enforce.ts';
import type { Command, Handler } from './command.ts';

/** Gives each plan that a handler proposes its effects and its cost, and refuses one that does not pass the check. */
export function checked({ name: command, flags }: Command, handler: Handler): Handler {
  return async (session, input) => {
    const result = await handler(session, input);
    if (result.kind !== 'proposals') return result;
    const consent = Object.fromEntries(
      flags.flatMap(({ name, consentsTo }) => (consentsTo ? [[consentsTo, input.switches.has(name)]] : [])),
    );
    const proposals = await Promise.all(
      result.proposals.map(async (proposal) => {
        // A saved plan keeps what its own command agreed to.
        const isNew = (await session.store.plans.writtenAt(proposal.plan.id)) === null;
        const plan = {
          consent,
          ...(isNew && { origin: { name: command, switches: [...input.switches] } }),
          ...proposal.plan,
        };
        return { ...proposal, plan: await checkedPlan(session, { ...proposal, plan }) };
      }),
    );
    let annotated = { ...result, proposals };
    for (const { annotate } of await session.registry.hooks())
      if (annotate) annotated = await annotate(session, annotated);
    return annotated;
  };
}
