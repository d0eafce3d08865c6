import { messageOf } from '../../../base/errors.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import type { Session } from '../../../engine/session.ts';
import { abandonedBuilders, removeBuilder } from '../builders.ts';
import { sweepScratch } from '../scratch.ts';

/** Has an `image` command clear away what neither a runner nor its watcher lived to, as after a reboot. */
export function sweeping(handler: Handler): Handler {
  return async (session, input) => {
    if (input.switches.has('plan')) return handler(session, input);
    const result = await handler(session, input).catch(async (error: unknown) => {
      await sweep(session, []);
      throw error;
    });
    if (result.kind === 'report') result.report.warnings.push(...(await sweep(session, [])));
    if (result.kind === 'proposals') {
      // An operation on the same image needs the lock, and removes that builder itself.
      const spared = result.proposals.flatMap(({ plan }) => (plan.stages.length > 0 ? plan.cluster.name : []));
      result.warnings.push(...(await sweep(session, spared)));
    }
    return result;
  };
}

async function sweep(session: Session, spared: readonly string[]): Promise<string[]> {
  await sweepScratch(session.store);
  const names = (await abandonedBuilders(session.store)).filter((name) => session.sees(name) && !spared.includes(name));
  return Promise.all(
    names.map((name) =>
      removeBuilder(session, name).then(
        (id) => `An interrupted build left its builder, ${name}. Operation ${id} removes it.`,
        (error: unknown) => `The builder ${name} is still there, and may be billed. ${messageOf(error)}`,
      ),
    ),
  );
}
