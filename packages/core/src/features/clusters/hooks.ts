import { diskErasures } from '../../engine/effects/erasures.ts';
import type { PlanState } from '../../engine/effects/plan-state.ts';
import { leavingScheduler, noEffects } from '../../engine/effects/steps.ts';
import type { Hooks } from '../../engine/hooks.ts';
import type { NodeRef } from '../../model/cluster.ts';
import { placeOf } from '../../model/names.ts';
import { portsOpened } from './ports.ts';
import { prepare, tearDown } from './steps/network.ts';
import { retire, update } from './steps/update.ts';

export const hooks: Hooks = {
  steps: {
    prepare: {
      run: prepare,
      effects: (_, { situation: { plan, present } }) => ({ ...noEffects, opens: portsOpened(plan.cluster, present) }),
      cost: (billed) => ({ billed }),
    },
    update: {
      run: update,
      effects: (_, planState) => ({
        ...noEffects,
        opens: portsOpened(planState.situation.plan.cluster, planState.situation.present),
        outages: leavingScheduler(planState),
      }),
      // What it changes is in the record already.
      cost: () => 'none',
    },
    retire: { run: retire, effects: () => noEffects, cost: (billed) => ({ billed }), finishing: true },
    tearDown: {
      run: tearDown,
      // It removes, with no drain, whatever the earlier steps did not know of.
      effects: (_, planState) => ({
        ...noEffects,
        erases: diskErasures(planState, [...planState.nodes, ...missingNodes(planState)]),
        outages: [{ nodes: [...planState.nodes], waits: false }],
      }),
      cost: (billed) => ({ billed }),
    },
  },
};

/** Nodes that may exist, and are not listed. Those that the plan removes by id are left out: a resumed plan has removed them. */
function missingNodes(planState: PlanState): (NodeRef & { id: null })[] {
  const steps = planState.situation.plan.stages.flat();
  const removed = steps.flatMap((step) => (step.kind === 'remove' ? step.nodes : []));
  const known = new Set(removed.flatMap((node) => (node.id === null ? [] : placeOf(node))));
  return [...planState.situation.launching, ...planState.before.wanted].flatMap((node) =>
    planState.machine(node) || known.has(placeOf(node)) ? [] : { ...node, id: null },
  );
}
