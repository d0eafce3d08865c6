import { MusterError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import { requireAccount } from '../../engine/clouds.ts';
import { findRecord } from '../../engine/commands/lookup.ts';
import { requireIdle } from '../../engine/plan/propose.ts';
import { type CommandSession, withSnapshot } from '../../engine/session.ts';
import type { Param, Use } from '../../model/stack.ts';

export interface ResolvedOutputs {
  values: Map<string, string>;
  uses: Use[];
}

/** Looks up each `KEY=*other` in the cloud that holds the other, which need not be the stack's own. */
export async function borrowOutputs(session: CommandSession, params: readonly Param[]): Promise<ResolvedOutputs> {
  const references = params.flatMap(({ key, source }) => (source.kind === 'output' ? [{ key, ...source }] : []));
  const names = [...new Set(references.map(({ of }) => of))];
  const sources = await Promise.all(names.map((name) => sourceNamed(session, name)));
  const values = new Map<string, string>();
  for (const { name, outputs } of sources) {
    for (const { key, output } of references.filter(({ of }) => of === name)) {
      // ARM changes the case of an output's first letters.
      const value =
        outputs.get(output) ?? [...outputs].find(([other]) => other.toLowerCase() === output.toLowerCase())?.[1];
      if (value === undefined) {
        const fix = outputs.size > 0 ? suggest(output, [...outputs.keys()]) : 'It has none at all.';
        throw new MusterError('usage', `--param ${key}: ${name} has no output named ${output}. ${fix}`);
      }
      values.set(key, value);
    }
  }
  return { values, uses: sources.map(({ id, name }) => ({ id, name })) };
}

async function sourceNamed(session: CommandSession, name: string): Promise<Use & { outputs: Map<string, string> }> {
  const record = findRecord(session, name);
  const { id, cloud, stack } = record;
  const stacks = await session.clouds.stacks(cloud);
  requireAccount(record, await (await session.clouds.open(cloud)).identify());
  const outputs = stack
    ? (await stacks.list(record)).find(({ state }) => state === 'ready')?.outputs
    : await stacks.outputsOf(record);
  // Last, so that no destroy can have begun while the cloud was asked. A cluster's other operations leave its network alone.
  const now = findRecord(await withSnapshot(session), name);
  if (stack || !outputs || (await session.store.plans.get(now.lastOperation ?? ''))?.destroys)
    await requireIdle(session, now);
  if (!outputs)
    throw new MusterError('refused', `${name} is not ready, and so has no outputs. See \`muster show ${name}\`.`);
  return { id, name, outputs: new Map(Object.entries(outputs)) };
}
