import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../../base/errors.ts';
import { plural } from '../../../base/wording.ts';
import { uncoveredCloudTags } from '../../../cloud/cloud-tags.ts';
import { type Facts, hasNetwork } from '../../../engine/plan/facts.ts';
import { type Cluster, releaseOf, type Resolution, type TagEdits, wantedIn } from '../../../model/cluster.ts';
import { withPickedRange } from '../../../model/link.ts';
import { nodeName } from '../../../model/names.ts';
import { hasMachine, type Node, nodesOf } from '../../../model/node.ts';
import { launchDifferences } from '../../../model/outdated.ts';
import { type Draft, hasStep, type Step } from '../../../model/plan.ts';
import { withoutCounts } from '../../../model/schedule.ts';
import { withPrivateValuesOf } from '../../../model/private-values.ts';
import { sharedDataOf, volumeHolding } from '../../../model/shared-data.ts';
import { noSuchPool } from '../../../model/target.ts';
import { gatewayOf, type Pool, type Template, userOf } from '../../../model/template.ts';
import { withStaleScratchTag } from '../../../model/volume.ts';
import { type CountRequest, type Edit, planScale, retag } from '../../nodes/index.ts';
import { describeNetwork, usesPmix } from '../../setup/index.ts';
import {
  describeEdits,
  describeReleases,
  describeStaleScratchTags,
  noteDataVolumes,
  noteKeptCounts,
  noteOutdated,
  noteSmallVolumes,
  noteStopped,
} from './edits.ts';

/**
 * The template that a cluster will have. A pool that was taken out stays, empty, for as long as it has nodes. One that
 * the config never had was not taken out, and stays as it is.
 */
export function templateAfter({ cluster, inventory }: Facts, written: Template): Template {
  const { name, template } = cluster;
  const edited = withPickedRange(written, template);
  const lasting = template.pools
    .map((pool) => pool.name)
    .filter((pool) => edited.pools.some((other) => other.name === pool));
  const fixed = ({ network: { sshFrom: _, ...network }, login, pools }: Template): [string, unknown][] => [
    ['network.gateway', { ...gatewayOf({ network: { ...network, sshFrom: [] } }), clientToClient: null }],
    ['network', { ...network, gateway: null }],
    ['login.user', login?.user],
    ...lasting.map((pool): [string, unknown] => [`user for ${pool}`, userOf({ login, pools }, pool)]),
  ];
  const [key] = fixed(template).find((entry, index) => !isDeepStrictEqual(entry, fixed(edited)[index])) ?? [];
  if (key !== undefined) {
    const but =
      key === 'network' ? ', but for ssh_from' : key === 'network.gateway' ? ', but for client_to_client' : '';
    throw new MusterError(
      'usage',
      `${name} cannot take a new ${key}${but}. Undo that edit, or start another cluster with --name.`,
    );
  }
  const nodes = nodesOf(cluster, inventory.machines);
  const absent = template.pools.filter(
    (pool) => !edited.pools.some((other) => other.name === pool.name) && nodes.some((node) => node.pool === pool.name),
  );
  return {
    ...edited,
    pools: [...edited.pools, ...absent.map((pool) => (pool.undeclared ? pool : emptied(pool)))],
  };
}

function emptied({ prebuild: _, repair: __, ...pool }: Pool): Pool {
  return {
    ...pool,
    ...(pool.schedule && { schedule: withoutCounts(pool.schedule) }),
    count: 0,
    min: 0,
    required: null,
  };
}

export interface Revision {
  template: Template;
  resolution: Resolution;
  /** Those of its pools that were taken out, and stay only until their nodes have gone. */
  retired: string[];
  counts: readonly CountRequest[];
  currentTags: Edit['currentTags'];
  /** The cloud's copy of the template holds user data or Ansible's arguments. */
  exposed: boolean;
}

export function planUpdate(facts: Facts, revision: Revision): Draft {
  const { template, resolution, retired, counts, currentTags, exposed } = revision;
  const before = facts.cluster;
  // What an adoption could not recover is taken to have been as the config has it now.
  const previous = withPrivateValuesOf(before.template, template);
  const { machines, volumes = [] } = facts.inventory;
  const edits = [
    ...describeEdits(previous, template, retired),
    ...describeReleases(before, { template, resolution }),
    ...describeStaleScratchTags(withStaleScratchTag({ ...before, template }, volumes, machines)),
  ];
  if (exposed)
    edits.push({
      effect: 'change',
      subject: 'network',
      text: 'take user_data and setup.extra_args out of its metadata',
    });
  const isEdited = edits.length > 0 || !isDeepStrictEqual(before.template, template) || before.updating === true;
  const earlier = generations({ ...facts, cluster: { ...before, template: previous } }, revision);
  const revised: Cluster = isEdited
    ? { ...before, template, resolution, earlier, ...unmountedAfter(facts, template), updating: true }
    : before;
  const offered = template.pools.map(({ name }) => name).filter((name) => !retired.includes(name));
  const unknown = counts.find(({ pool }) => !offered.includes(pool));
  if (unknown) throw noSuchPool(before.name, unknown.pool, offered);
  const requests = template.pools.flatMap((of): CountRequest[] => {
    const given = counts.find(({ pool }) => pool === of.name);
    if (given) return [given];
    const amount = retired.includes(of.name) ? 0 : countAfter(before, of);
    return amount === null ? [] : [{ pool: of.name, amount, relative: false }];
  });
  const network = { id: '', clusterId: before.id, state: 'ready', reason: null } as const;
  const scaled = planScale(
    { ...facts, cluster: revised, inventory: { ...facts.inventory, networks: [network] } },
    requests,
  );
  const { cluster } = scaled;
  // An `up` or a `destroy` that broke off may have left the network without a part that no listing shows.
  const isUnfinished =
    (before.destroying === true || (!before.populated && hasStep(scaled, 'launch'))) &&
    before.adoptedFrom !== 'machines';
  const prepares = isUnfinished || !hasNetwork(facts);

  const staying = nodesOf(cluster, facts.inventory.machines)
    .filter(hasMachine)
    .filter(({ stray, state }) => !stray && state !== 'failed' && state !== 'deleting');
  const own = new Map(cluster.wanted.map(({ pool, number, tags }) => [nodeName(pool, number), tags]));
  const tagsIn = (of: Template, node: Node): TagEdits => of.pools.find(({ name }) => name === node.pool)?.tags ?? {};
  const tagging = retag(
    staying,
    currentTags,
    (node) => {
      const edits: TagEdits = {
        ...Object.fromEntries(Object.keys(tagsIn(before.template, node)).map((key) => [key, null])),
        ...tagsIn(template, node),
        ...own.get(nodeName(node.pool, node.number)),
      };
      const keys = (lost: boolean): string[] => Object.keys(edits).filter((key) => (edits[key] === null) === lost);
      return { ...edits, ...uncoveredCloudTags(cluster.cloud, keys(true), keys(false)) };
    },
    false,
  );
  const first: Step[] = [...(isEdited ? [{ kind: 'update' } as const] : []), ...tagging.stages.flat()];
  const stages = [...(first.length > 0 ? [first] : []), ...scaled.stages];
  if (prepares) stages.unshift([{ kind: 'prepare' }]);
  if (retired.length > 0) stages.push([{ kind: 'retire', pools: retired }]);
  if (isEdited && edits.length === 0)
    edits.push({ effect: 'change', subject: 'record', text: 'take the edited template' });
  return {
    ...scaled,
    stages,
    changes: [
      ...(hasNetwork(facts) ? [] : [describeNetwork(cluster)]),
      ...edits,
      ...tagging.changes,
      ...scaled.changes,
    ],
    notes: [
      ...scaled.notes,
      ...noteStopped(cluster.name, staying),
      ...noteKeptCounts(cluster, counts),
      ...noteOutdated(cluster.name, staying),
      ...noteSmallVolumes(cluster, volumes),
      ...noteDataVolumes(cluster, volumes),
    ],
    result: `${cluster.name} ${stages.length > 0 ? 'now' : 'already'} has its template's pools, with ${plural(cluster.wanted.length, 'node')}.`,
    reconfigures: softwareDiffers(before.template, template),
  };
}

/** Shared data stays on a root disk until a setup has copied it to the volume that an edit gives it. */
function unmountedAfter({ cluster, inventory }: Facts, template: Template): Pick<Cluster, 'unmounted'> {
  const moving = cluster.template.pools.flatMap((was) => {
    const is = template.pools.find(({ name }) => name === was.name) ?? {};
    const moves = sharedDataOf(cluster.template, was.name).some(
      ({ path }) => volumeHolding(was, path) === null && volumeHolding(is, path) !== null,
    );
    return moves ? was.name : [];
  });
  const ids = nodesOf(cluster, inventory.machines).flatMap(({ id, pool }) => (id && moving.includes(pool) ? id : []));
  return ids.length > 0 ? { unmounted: [...new Set([...(cluster.unmounted ?? []), ...ids])] } : {};
}

/** A pool keeps its nodes unless its count was edited, or its bounds no longer hold them. Null leaves it alone. */
function countAfter(cluster: Cluster, { name, count, min, max, autoscale }: Pool): number | null {
  const old = cluster.template.pools.find((pool) => pool.name === name);
  // The queue has sized a pool that autoscales, so its `count` is only where it starts.
  if (!old || (old.count !== count && !autoscale)) return count;
  const wanted = wantedIn(cluster, name);
  if (max === null || wanted <= max) return Math.max(wanted, min);
  // An adoption may have found more nodes than the pool allows.
  return max === old.max ? null : max;
}

/** Remembers what the present machines were launched from, where that is no longer what their pool says. */
function generations({ cluster, inventory }: Facts, { template, resolution }: Revision): Cluster['earlier'] {
  const nodes = nodesOf(cluster, inventory.machines).filter(hasMachine);
  const live = new Set(nodes.map(({ id }) => id));
  const kept = (cluster.earlier ?? []).map((entry) => ({
    // An entry with no `release`, whose image name is still its pool's, is on the pool's present release.
    ...(cluster.template.pools.some(({ name, image }) => name === entry.pool.name && image === entry.pool.image) && {
      release: releaseOf(cluster.resolution, entry.pool.name),
    }),
    ...entry,
    ids: entry.ids.filter((id) => live.has(id)),
  }));
  const known = new Set(kept.flatMap(({ ids }) => ids));
  const latest = cluster.template.pools.flatMap((pool) => {
    const now = template.pools.find(({ name }) => name === pool.name);
    const release = releaseOf(cluster.resolution, pool.name);
    if (!now || (launchDifferences(pool, now).length === 0 && release === releaseOf(resolution, pool.name))) return [];
    return {
      pool,
      ids: nodes.filter((node) => node.pool === pool.name && !known.has(node.id)).map(({ id }) => id),
      release,
    };
  });
  return [...kept, ...latest].filter(({ ids }) => ids.length > 0);
}

function softwareDiffers(before: Template, now: Template): boolean {
  // Slurm takes or refuses a job by the nodes that an autoscaled pool could have.
  const of = ({ groups, vars, volumes, autoscale, max, sizes, fabric }: Pool): unknown => [
    groups,
    fabric,
    vars,
    volumes,
    autoscale && [autoscale.shape, max, sizes],
  ];
  return (
    !isDeepStrictEqual(before.setup, now.setup) ||
    !isDeepStrictEqual(before.filesystems, now.filesystems) ||
    // A pool that comes or goes can change this for all the others.
    usesPmix(before) !== usesPmix(now) ||
    now.pools.some((pool) =>
      before.pools.some((old) => old.name === pool.name && !isDeepStrictEqual(of(old), of(pool))),
    )
  );
}
