import type { Cluster } from '../../../model/cluster.ts';
import { takesSetup } from '../../../model/link.ts';
import { placeOf } from '../../../model/names.ts';
import type { Node } from '../../../model/node.ts';
import type { Draft, Step } from '../../../model/plan.ts';
import { affectsEveryNode } from '../ansible/servers.ts';
import { joinsByScript, runsScripts, usesBuiltIn } from '../join/eligibility.ts';

// Which nodes a setup will work on, and how, as far as a plan can tell.

/** Every running node, the nodes at hand by scripts alone, or those by a playbook. */
export type SetupScope = 'all' | 'scripts' | 'playbook';

/** `fresh` are the pools of the nodes to be set up, and `leaving` those of the nodes to be removed. */
export function scopeOf(cluster: Cluster, nodes: readonly Node[], fresh: string[], leaving: string[] = []): SetupScope {
  const { template } = cluster;
  if (!usesBuiltIn(template)) return 'playbook';
  const present = nodes.filter(({ id, stray }) => id !== null && !stray);
  if (affectsEveryNode(cluster, present, [...fresh, ...leaving])) return 'all';
  return runsScripts(template) && fresh.every((pool) => joinsByScript(template, pool)) ? 'scripts' : 'playbook';
}

/** The pools of the nodes that will not count as set up once these steps have run. */
export function freshPools({ template, readiness }: Cluster, nodes: readonly Node[], steps: readonly Step[]): string[] {
  const configured = new Set<string | null>(readiness?.configured);
  const changed = steps.flatMap((step) => {
    if (step.kind === 'launch') return step.pool;
    return step.kind === 'resize' || step.kind === 'rename' ? step.nodes.map(({ pool }) => pool) : [];
  });
  const waiting = nodes.filter(({ id, state, stray }) => state === 'running' && !stray && !configured.has(id));
  return [...changed, ...waiting.map(({ pool }) => pool)].filter((pool) => takesSetup(template, pool));
}

/**
 * The built-in setup leaves alone a node that counts as set up. So one that gets a volume or new vars stops counting as
 * the plan begins, and is still due if the operation fails before its setup.
 */
export function withChangedNodesDue(draft: Draft, nodes: readonly Node[]): Draft {
  const { cluster, stages, reconfigures } = draft;
  const { template, readiness } = cluster;
  if (!readiness || !usesBuiltIn(template)) return draft;
  const places = new Set(
    stages.flat().flatMap((step) => (step.kind === 'equip' ? step.volumes.map(({ node }) => placeOf(node)) : [])),
  );
  const changed = nodes.filter((node) => places.has(placeOf(node)) || (reconfigures && node.state === 'running'));
  const ids = new Set(changed.map(({ id }) => id));
  const configured = readiness.configured.filter((id) => !ids.has(id));
  return { ...draft, cluster: { ...cluster, readiness: { ...readiness, configured } } };
}
