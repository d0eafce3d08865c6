import { isDeepStrictEqual } from 'node:util';
import { listed } from '../../../base/wording.ts';
import { type Cluster, type Wanted, wantedIn } from '../../../model/cluster.ts';
import type { AccessRule } from '../../../model/config.ts';
import type { Effects } from '../../../model/effects.ts';
import { managedOf } from '../../../model/filesystem.ts';
import { type Grants, matchesAny } from '../../../model/grants.ts';
import { placeOf } from '../../../model/names.ts';
import type { Step } from '../../../model/plan.ts';
import type { Excess, RightsFacts } from './rights-facts.ts';

// The limits of a rule on what a cluster is made of.

const usualVolumeGb = 1000;

/** Also when it is resumed, and the record is there already. */
function makesCluster({ plan: { facts, stages, cluster, recordless }, permission }: RightsFacts): boolean {
  return permission === 'up' && facts === null && stages.length > 0 && !cluster.stack && !recordless;
}

export function outsideTemplates(rule: AccessRule, _: Effects, facts: RightsFacts, grants: Grants): Excess | null {
  const { name, template } = facts.plan.cluster;
  if (!makesCluster(facts) || grants.offersTemplate(rule, template.name)) return null;
  const way = rule.templates ? `Use ${rule.templates.join(' or ')}, or ask an admin.` : 'Ask an admin.';
  return { limit: 0, message: `You are not allowed to start ${name} from this template (templates). ${way}` };
}

export function outsidePools({ pools }: AccessRule, effects: Effects, facts: RightsFacts): Excess | null {
  const { cluster, destroys } = facts.plan;
  if (!pools || destroys) return null;
  const isNew = makesCluster(facts);
  const touched = isNew
    ? cluster.template.pools.flatMap(({ name, count }) => (wantedIn(cluster, name) > count ? name : []))
    : touchedPools(effects, facts);
  const outside = [...new Set(touched)].filter((pool) => !matchesAny(pools, pool));
  if (outside.length === 0) return null;
  const way = isNew
    ? "Keep to the template's counts for the others"
    : facts.plan.command.startsWith('jobs ')
      ? 'Choose a job that keeps to those'
      : 'Name only those, as in CLUSTER/POOL';
  return {
    limit: -outside.length,
    message: `That would change ${listed(outside.map((pool) => `${cluster.name}/${pool}`))}, and you are allowed to change only ${listed(pools)} (pools). ${way}, or ask an admin.`,
  };
}

function touchedPools({ starts }: Effects, { plan: { cluster, stages }, present }: RightsFacts): string[] {
  const nodesIn = (step: Step): { pool: string }[] => {
    if (step.kind === 'volume') return [step.from?.node ?? [], step.to?.node ?? []].flat();
    if (step.kind === 'equip') return step.volumes.map(({ node }) => node);
    return 'nodes' in step ? step.nodes : [];
  };
  const before = present ?? cluster;
  const partOf = ({ template, wanted }: Cluster, pool: string): unknown => [
    template.pools.find(({ name }) => name === pool),
    wanted.filter((node) => node.pool === pool).map(({ number, sized, tags }) => [number, sized, tags]),
  ];
  const edited = [...before.template.pools, ...cluster.template.pools].flatMap(({ name }) =>
    stages.length === 0 || isDeepStrictEqual(partOf(before, name), partOf(cluster, name)) ? [] : name,
  );
  const named = stages.flat().flatMap((step) => ('pools' in step ? step.pools : []));
  return [...[...starts, ...stages.flat().flatMap(nodesIn)].map(({ pool }) => pool), ...named, ...edited];
}

export function overNodes({ maxNodes }: AccessRule, { starts }: Effects, { plan }: RightsFacts): Excess | null {
  const { name, wanted } = plan.cluster;
  const grows = starts.some(({ action }) => action === 'add');
  if (maxNodes === null || !grows || wanted.length <= maxNodes) return null;
  return {
    limit: maxNodes,
    message: `That would give ${name} ${wanted.length} nodes, and you are allowed at most ${maxNodes} (max_nodes). Ask for fewer, or ask an admin.`,
  };
}

export function outsideSizes({ sizes }: AccessRule, { starts }: Effects, facts: RightsFacts): Excess | null {
  const { template, resolution } = facts.plan.cluster;
  const ownSizes = (pool: string): string[] => template.pools.find(({ name }) => name === pool)?.sizes ?? [];
  const ownTypes = (pool: string): string[] => resolution.pools.find(({ name }) => name === pool)?.types ?? [];
  const chosen = [
    ...starts
      .filter(({ action }) => action === 'add' || action === 'resize')
      .flatMap((start) => start.sizes.map((size) => ({ ...size, pool: start.pool }))),
    ...newlySized(facts).flatMap(({ sized, pool }) => (sized ? { ...sized, pool } : [])),
  ];
  const outside = chosen.find(({ pool, size, type }) =>
    sizes ? !matchesAny(sizes, size) && !matchesAny(sizes, type) : !ownTypes(pool).includes(type),
  );
  if (!outside) return null;
  const { pool, size } = outside;
  const allowed = sizes ? listed(sizes) : `the pool's own, ${listed(ownSizes(pool))}`;
  return {
    limit: sizes?.length ?? 0,
    message: `That may give nodes of ${pool} the size ${size}, and you are allowed only ${allowed} (sizes). Ask for another size or pool, or ask an admin.`,
  };
}

/** A node with no machine can be given a size too, and gets it with its next one. */
function newlySized({ plan: { cluster, stages }, present }: RightsFacts): Wanted[] {
  const earlier = new Map(present?.wanted.map((node) => [placeOf(node), node.sized?.type]));
  return stages.length > 0 ? cluster.wanted.filter((node) => node.sized?.type !== earlier.get(placeOf(node))) : [];
}

export function overVolume({ maxVolumeGb }: AccessRule, { allocates }: Effects, { plan }: RightsFacts): Excess | null {
  const declared = plan.cluster.template.pools.flatMap(({ volumes = [] }) => volumes.map(({ sizeGb }) => sizeGb));
  const shared = managedOf(plan.cluster.template).map(({ origin }) => origin.sizeGb ?? 0);
  const limit = maxVolumeGb ?? Math.max(usualVolumeGb, ...declared, ...shared);
  const volume = allocates.find(({ sizeGb }) => sizeGb > limit);
  if (!volume) return null;
  return {
    limit,
    message: `The volume ${volume.name} would have ${volume.sizeGb} GB, and you are allowed at most ${limit} (max_volume_gb). Ask for less, or ask an admin.`,
  };
}
