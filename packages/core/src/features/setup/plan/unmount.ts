import { isDeepStrictEqual } from 'node:util';
import { listed } from '../../../base/wording.ts';
import type { Facts } from '../../../engine/plan/facts.ts';
import { withoutAlready } from '../../../engine/plan/result.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { isMountedIn } from '../../../model/filesystem.ts';
import { takesSetup } from '../../../model/link.ts';
import { formatNodes } from '../../../model/names.ts';
import { type Node, nodesOf } from '../../../model/node.ts';
import { type Change, type Draft, hasStep, type Step } from '../../../model/plan.ts';
import type { Template } from '../../../model/template.ts';
import { isOwnVolume } from '../../../model/volume.ts';
import { hasResume } from '../ansible/check.ts';
import { usesBuiltIn } from '../join/eligibility.ts';
import { poweredOn } from './setup.ts';

type Mount = { mount: string };

/** Records the nodes whose mounts an update outdates, since it may fail, skip its setup, or find them off. */
export function withMountsDue(draft: Draft, facts: Facts): Draft {
  const { cluster } = draft;
  const [before, { template, readiness }] = [facts.cluster.template, cluster];
  if (!readiness || isDeepStrictEqual(before.filesystems, template.filesystems)) return draft;
  const hosts = hostsOf(cluster, facts);
  const stale = hosts.filter(
    ({ id, pool }) => cluster.staleMounts?.includes(id ?? '') || onlyIn(before, template, pool).length > 0,
  );
  // These stop counting as set up, so that the next `up` or power-on mounts what they lack. The built-in setup sees to
  // that by itself, and so does any resume.yml.
  const behind = hosts.filter(({ pool }) => !usesBuiltIn(template) && onlyIn(template, before, pool).length > 0);
  const due = new Set(idsOf(behind.filter(({ state }) => state === 'running' || !hasResume(template))));
  const configured = readiness.configured.filter((id) => !due.has(id));
  const marks = stale.length > 0 && { staleMounts: idsOf(stale) };
  return { ...draft, cluster: { ...cluster, readiness: { ...readiness, configured }, ...marks } };
}

/**
 * Unmounts what the template has dropped or changed, since a node hangs on a server that has gone: first of all on the
 * running nodes if the plan `takesAll`, and on any node that it powers on.
 */
export function withUnmounting(draft: Draft, facts: Facts, takesAll: boolean): Draft {
  const { cluster } = draft;
  if (!cluster.readiness || draft.destroys) return draft;
  const [before, { template }] = [facts.cluster.template, cluster];
  // An adopted cluster's record does not say which nodes still have it.
  const isLeftOver = facts.inventory.volumes?.some(
    (volume) =>
      volume.shared?.connected &&
      isOwnVolume(volume, cluster) &&
      ![before, template].some(({ filesystems }) => filesystems?.some(({ name }) => name === volume.name)),
  );
  const [hosts, marked, woken] = [hostsOf(cluster, facts), new Set(cluster.staleMounts), poweredOn(draft)];
  const first =
    takesAll || hasStep(draft, 'update')
      ? hosts.filter(({ id, state }) => state === 'running' && (isLeftOver || marked.has(id ?? '')))
      : [];
  const last = hosts.filter(({ id }) => woken.has(id ?? '') && marked.has(id ?? ''));
  if (first.length + last.length === 0) return draft;

  const dropped = (pool: string): string[] => onlyIn(before, template, pool).map(({ mount }) => mount);
  const stageOf = (nodes: Node[], going: typeof dropped): Step[][] => {
    const kept = poolsOf(nodes).flatMap((pool) =>
      mountedIn(template, pool).flatMap(({ mount }) => (going(pool).includes(mount) ? [] : { pool, path: mount })),
    );
    return nodes.length > 0 ? [[{ kind: 'unmount', machines: idsOf(nodes), kept }]] : [];
  };
  const changes = poolsOf([...first, ...last]).map((pool): Change => {
    const nodes = formatNodes([...first, ...last].filter((node) => node.pool === pool));
    const what = dropped(pool).length > 0 ? listed(dropped(pool)) : `what the template has dropped, on ${nodes}`;
    return { effect: 'change', subject: pool, text: `unmount ${what}` };
  });
  return {
    ...draft,
    // A worker that is powered on may have joined by then, with an edited file system mounted anew.
    stages: [...stageOf(first, dropped), ...draft.stages, ...stageOf(last, () => [])],
    changes: [...draft.changes, ...changes],
    result: withoutAlready(draft.result),
  };
}

function hostsOf(cluster: Cluster, { inventory }: Facts): Node[] {
  const { template } = cluster;
  return nodesOf(cluster, inventory.machines).filter(
    ({ id, pool, stray }) => id !== null && !stray && takesSetup(template, pool),
  );
}

const idsOf = (nodes: Node[]): string[] => nodes.flatMap(({ id }) => id ?? []);
const poolsOf = (nodes: Node[]): string[] => [...new Set(nodes.map(({ pool }) => pool))];

/** The pool's mounts in one template that the other lacks, or has with other settings. */
function onlyIn(template: Template, other: Template, pool: string): Mount[] {
  const others = mountedIn(other, pool);
  return mountedIn(template, pool).filter((one) => !others.some((each) => isDeepStrictEqual(one, each)));
}

/** As far as a node's mount goes. */
function mountedIn({ filesystems = [] }: Template, pool: string): Mount[] {
  return filesystems
    .filter((filesystem) => isMountedIn(filesystem, pool))
    .map(({ pools: _, origin, ...rest }) => ({ ...rest, origin: origin.kind === 'managed' ? origin.kind : origin }));
}
