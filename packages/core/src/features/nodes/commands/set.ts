import { MusterError } from '../../../base/errors.ts';
import { requireCloudTagsKept } from '../../../cloud/cloud-tags.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { lineOf } from '../../../engine/commands/line.ts';
import { findCluster } from '../../../engine/commands/lookup.ts';
import { tagEditsOf } from '../../../engine/commands/tag-edits.ts';
import { planOptionsOf, extendedPlan } from '../../../engine/plan/extend.ts';
import { propose } from '../../../engine/plan/propose.ts';
import type { Cluster, TagEdits } from '../../../model/cluster.ts';
import { formatNodes } from '../../../model/names.ts';
import { hasMachine, nodesOf } from '../../../model/node.ts';
import { parseTarget, selectOwn } from '../../../model/target.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { sizeFlagOf } from '../../sizes/index.ts';
import { planSet } from '../plan/set.ts';

export const set: Handler = async (session, input) => {
  const { args, values, switches } = input;
  const target = parseTarget(args[0] ?? '');
  const cluster = findCluster(session, target.cluster);
  const [size, name, tags] = [sizeFlagOf(input), values.get('name'), tagEditsOf(input)];
  if (size === undefined && name === undefined && Object.keys(tags).length === 0)
    throw new MusterError('usage', 'Say what to change, with --size, --name, --tag or --untag.');
  requireCloudTagsKept(cluster.cloud, tags);
  const editing = await session.clouds.editing(cluster.cloud);

  const command = lineOf('set', input, ['size', 'name', 'tag', 'untag', 'force', 'no-setup']);
  const proposal = await propose(session, cluster, command, async (facts) => {
    const chosen = selectOwn(cluster, [target], nodesOf(cluster, facts.inventory.machines));
    const nodes = chosen.filter(hasMachine);
    if (chosen.length === 0) throw new MusterError('usage', `${args[0]} has no nodes to change.`);
    if (nodes.length < chosen.length) {
      const missing = formatNodes(chosen.filter(({ id }) => id === null));
      throw new MusterError(
        'refused',
        `${cluster.name}: ${missing} is missing. \`muster up ${cluster.name}\` replaces it.`,
      );
    }
    const pools = [...new Set(nodes.map(({ pool }) => pool))];
    requireAllowed(cluster, pools, tags);
    const idsIn = (pool: string): string[] => nodes.filter((node) => node.pool === pool).map(({ id }) => id);
    const types = new Map<string, string>();
    if (size !== undefined)
      for (const pool of pools) types.set(pool, await editing.typeFor(cluster, pool, size, idsIn(pool)));
    const currentTags = await editing.tagsOf(cluster, Object.keys(tags).length > 0 ? pools.flatMap(idsIn) : []);
    const resize = size === undefined ? undefined : { size, types, force: switches.has('force') };
    // Here --force allows a restart. It ends no job.
    const options = { ...planOptionsOf(switches, false), force: false };
    return extendedPlan(session, facts, options, (known) => planSet(known, { nodes, resize, name, tags, currentTags }));
  });
  return { kind: 'proposals', proposals: [proposal], warnings: [] };
};

/** Holds the tags to the rules that the cloud has for a pool's. */
function requireAllowed({ cloud, template }: Cluster, pools: readonly string[], edits: TagEdits): void {
  const added = Object.fromEntries(Object.entries(edits).map(([key, value]) => [key, value ?? 'x']));
  const tagged = template.pools
    .filter(({ name }) => pools.includes(name))
    .map((pool) => ({ ...pool, tags: { ...pool.tags, ...added } }));
  const objection = definitionOf(cloud.provider)
    .review({ ...template, pools: tagged })
    .find(({ path }) => path.includes('tags'));
  if (objection) throw new MusterError('usage', `--tag ${objection.path.slice(3).join('.')}: ${objection.message}`);
}
