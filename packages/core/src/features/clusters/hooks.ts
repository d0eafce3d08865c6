import { diskErasures } from '../../engine/effects/erasures.ts';
import type { PlanState } from '../../engine/effects/plan-state.ts';
import { leavingScheduler, noEffects } from '../../engine/effects/steps.ts';
import type { Hooks } from '../../engine/hooks.ts';
import type { NodeRef } from '../../model/cluster.ts';
import type { Exposure } from '../../model/effects.ts';
import { hubSettings } from '../../model/link.ts';
import { placeOf } from '../../model/names.ts';
import { definitionOf } from '../../providers/registry.ts';
import { prepare, tearDown } from './steps/network.ts';
import { retire, update } from './steps/update.ts';

export const hooks: Hooks = {
  steps: {
    prepare: {
      run: prepare,
      effects: (_, planState) => ({ ...noEffects, opens: portsOpened(planState) }),
      cost: (billed) => ({ billed }),
    },
    update: {
      run: update,
      effects: (_, planState) => ({
        ...noEffects,
        opens: portsOpened(planState),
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

function portsOpened({ situation: { plan, present } }: PlanState): Exposure[] {
  const { network, access } = plan.cluster.template;
  if (definitionOf(plan.cluster.cloud.provider).features.hostOnly) return [];
  const from = network.sshFrom.filter((range) => !present?.template.network.sshFrom.includes(range));
  const hub = present ? undefined : hubSettings(plan.cluster);
  return [
    ...(from.length > 0 ? [{ kind: 'port', protocol: 'tcp', port: access?.port ?? 22, from } as const] : []),
    ...(hub ? [{ kind: 'port', protocol: 'udp', port: hub.port, from: ['0.0.0.0/0'] } satisfies Exposure] : []),
  ];
}
