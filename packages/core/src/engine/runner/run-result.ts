import type { NodeRef } from '../../model/cluster.ts';
import type { EndState } from '../../model/journal.ts';
import { formatNodes } from '../../model/names.ts';
import type { Plan } from '../../model/plan.ts';
import type { Hooks } from '../hooks.ts';
import type { ProgressCounter } from './progress-counter.ts';

export interface RunResult {
  state: EndState;
  message: string;
}

/** Why a run ended before its steps did. */
export interface StopReason {
  state: 'failed' | 'cancelled' | 'interrupted';
  message: string;
}

const mostReasons = 5;

export function resultOf(
  { plan, hooks }: { plan: Plan; hooks: readonly Hooks[] },
  counters: readonly ProgressCounter[],
  stopReason: StopReason | null,
  epilogue: Iterable<string> = [],
): RunResult {
  const short = counters.filter((counter) => counter.failed > 0);
  if (!stopReason && short.length === 0) return { state: 'succeeded', message: [plan.result, ...epilogue].join('\n') };

  const { name } = plan.cluster;
  const lines = [
    ...(stopReason ? [`${name}: ${stopReason.message}`] : []),
    ...short.flatMap((counter) => describeShortfall(name, counter)),
  ];
  return {
    state: stopReason?.state ?? severity(counters),
    message: [...lines, ...epilogue, (!stopReason && short.at(-1)?.goal.advice) || adviceOn(plan, hooks)].join('\n'),
  };
}

export function severity(counters: readonly ProgressCounter[]): EndState {
  const short = counters.filter((counter) => counter.failed > 0);
  const anyDone = counters.some((counter) => counter.done > 0);
  const bearable = ({ goal, failed }: ProgressCounter): boolean =>
    goal.tolerated === null ? anyDone : failed <= goal.tolerated;
  return short.every(bearable) ? 'partial' : 'failed';
}

export function describeShortfall(cluster: string, { goal, failed, failures }: ProgressCounter): string[] {
  const byReason = new Map<string, NodeRef[]>();
  for (const { message, nodes } of failures) byReason.set(message, (byReason.get(message) ?? []).concat(nodes));
  const reasons = [...byReason].map(([message, nodes]) =>
    byReason.size > 1 ? `${formatNodes(nodes)}: ${message}` : message,
  );
  return [
    `${cluster}: ${failed} of ${goal.total} ${goal.shortfall} (${formatNodes(failures.flatMap((failure) => failure.nodes))}).`,
    ...reasons.slice(0, mostReasons),
    ...(reasons.length > mostReasons ? [`The log has ${reasons.length - mostReasons} more reasons.`] : []),
  ];
}

function adviceOn(plan: Plan, hooks: readonly Hooks[]): string {
  const { id, cluster } = plan;
  const resume = `Carry on with \`muster resume ${id}\``;
  const kinds = new Set(plan.stages.flat().map((step) => step.kind));
  const own = hooks.map(({ adviseOnFailure }) => adviseOnFailure?.(plan, resume)).find(Boolean);
  if (own) return own;
  if (plan.destroys) return `What is left of ${cluster.name} stays listed, and may be billed. ${resume}.`;
  if (kinds.has('prepare'))
    return `Nothing has been undone. ${resume}, or clean up with \`muster destroy ${cluster.name}\`.`;
  return kinds.has('launch') ? `Nothing has been undone. ${resume}, or scale to another count.` : `${resume}.`;
}
