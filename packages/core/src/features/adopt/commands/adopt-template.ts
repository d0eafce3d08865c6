import { MusterError } from '../../../base/errors.ts';
import type { Adoption } from '../../../cloud/adoption.ts';
import { pathFrom } from '../../../cloud/config/paths.ts';
import { userName } from '../../../cloud/config/values.ts';
import { preflight } from '../../../engine/plan/preflight.ts';
import type { Session } from '../../../engine/session.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { formatProblem, problemsOf } from '../../../model/config.ts';
import { poolNames } from '../../../model/names.ts';
import { type Cloud, hasSoftware, type Network, type Pool, type Template } from '../../../model/template.ts';
import { inferPool } from '../../../model/unmanaged-cluster.ts';
import { settleSizes } from '../../sizes/index.ts';
import type { StoredCluster } from '../elasticluster/record.ts';
import type { MachineToClaim } from '../plan/claim.ts';

export interface Origin {
  stored: StoredCluster;
  /** Undefined if the config has it no longer. */
  template: Template | undefined;
  cloud: Cloud;
  adoption: Adoption;
}

/** The part of a record that says how to start more nodes, or that this is not known. */
type TemplateFields = Pick<Cluster, 'template' | 'resolution' | 'publicKey' | 'adoptedFrom' | 'staleKeys'>;

const theirNetwork: Network = { kind: 'existing', ids: ["ElastiCluster's network"], sshFrom: [] };

/** Whatever would keep `up` from starting the template today only keeps its old cluster from growing. */
export async function findTemplateFields(
  session: Session,
  { stored, template: configured, cloud, adoption }: Origin,
  members: readonly MachineToClaim[],
  name: string,
): Promise<{ templateFields: TemplateFields; notes: string[] }> {
  const byKind = groupByKind(stored, members);
  if (!configured) {
    const cause = whyNoTemplate(session, stored);
    return withoutGrowth({ ...inferTemplate(stored, byKind), name, cloud: cloud.name }, byKind, cause);
  }
  const added = [...byKind]
    .filter(([kind]) => !configured.pools.some((pool) => pool.name === kind))
    .map(([kind, own]) => ({ ...poolLike(configured.pools[0], kind, own), undeclared: true }));
  const whole = { ...configured, cloud: cloud.name, pools: [...configured.pools, ...added] };
  try {
    const ids = members.map(({ machine }) => machine.id);
    const { template: joined, notes: beside } = (await adoption.joinNetworkOf?.(whole, ids)) ?? {
      template: whole,
      notes: [],
    };
    const { template, notes: onSizes } = await settleSizes(session, cloud, joined, { name });
    // The nodes have their addresses already, so a network that is joined needs no room for them.
    const pools = template.pools.map((pool) => (template.network.kind === 'own' ? pool : { ...pool, count: 0 }));
    const { resolution, publicKey, notes } = await preflight(session, cloud, { ...template, pools });
    const extra = added.map(
      (pool) => `${configured.name} has no pool ${pool.name}, so one is added, with no Ansible groups.`,
    );
    return {
      templateFields: { template, resolution, publicKey, ...lackingKeys(template, members) },
      notes: [...extra, ...beside, ...onSizes, ...notes, ...noteRoles(template, name)],
    };
  } catch (error) {
    if (!(error instanceof MusterError) || (error.kind !== 'invalid' && error.kind !== 'config')) throw error;
    const { templateFields, notes } = withoutGrowth(whole, byKind, error.message);
    return { templateFields: { ...templateFields, ...lackingKeys(whole, members) }, notes };
  }
}

/** ElastiCluster gave its nodes one key, and not those of `login.public_keys`. */
function lackingKeys({ login }: Template, members: readonly MachineToClaim[]): Pick<Cluster, 'staleKeys'> {
  const nodes = members.map(({ node: { pool, number }, machine: { id } }) => ({ pool, number, id }));
  return login?.publicKeys ? { staleKeys: [{ nodes, holds: [] }] } : {};
}

export function whyNoTemplate(session: Session, stored: StoredCluster): string {
  const wanted = stored.template ?? stored.name;
  const problems = problemsOf(session.config(), 'templates', wanted).map(formatProblem);
  return problems.join('\n') || `The config has no template ${wanted}. --template names another.`;
}

function noteRoles(template: Template, name: string): string[] {
  if (!hasSoftware(template) || template.setup?.playbook !== undefined) return [];
  return [
    `When ${name} next grows, shrinks or is set up, Muster's built-in roles will replace the configuration that ElastiCluster wrote. ` +
      `To keep its playbooks, set ELASTICLUSTER_PLAYBOOKS before adopting, or set it later and run \`muster setup ${name}\` first.`,
  ];
}

function groupByKind({ file }: StoredCluster, members: readonly MachineToClaim[]): Map<string, MachineToClaim[]> {
  const kinds = [...new Set(members.map(({ node }) => node.pool))];
  const unfit = kinds.find((kind) => !poolNames.pattern.test(kind));
  if (unfit === undefined)
    return new Map(kinds.map((kind) => [kind, members.filter(({ node }) => node.pool === kind)]));
  throw new MusterError(
    'usage',
    `${file}: The kind ${unfit.slice(0, 80)} cannot be a pool's name. Rename it in a copy of the file. ${poolNames.rule}`,
  );
}

function poolLike(model: Pool | undefined, name: string, members: readonly MachineToClaim[]): Pool {
  const inferred = inferPool(
    name,
    members.map(({ machine }) => machine),
  );
  if (!model) return inferred;
  const { flavor, image } = members[0]?.entry ?? {};
  const { disk, zone, settings } = model;
  return {
    ...inferred,
    disk,
    zone,
    settings,
    spot: model.spot,
    sizes: flavor ? [flavor] : inferred.sizes,
    image: image || model.image,
  };
}

/** The record's proxy command is left out, since a file that was handed on must not name a program to run. */
function inferTemplate(stored: StoredCluster, byKind: Map<string, MachineToClaim[]>): Omit<Template, 'name' | 'cloud'> {
  const user = userName.safeParse(stored.nodes[0]?.user).data;
  const key = pathFrom('/').safeParse(stored.privateKey).data;
  return {
    login: user && key ? { user, key } : null,
    network: theirNetwork,
    pools: [...byKind].map(([kind, members]) => poolLike(undefined, kind, members)),
    ...(stored.sshTo !== null && byKind.has(stored.sshTo) && { access: { sshTo: stored.sshTo } }),
  };
}

function withoutGrowth(
  template: Template,
  byKind: Map<string, MachineToClaim[]>,
  cause: string,
): { templateFields: TemplateFields; notes: string[] } {
  const pools = template.pools.map(({ wishedSizes: _, ...pool }) => {
    const types = [...new Set(byKind.get(pool.name)?.map(({ machine }) => machine.type))];
    return types.length > 0 ? { ...pool, sizes: types } : pool;
  });
  const resolution = { pools: pools.map(({ name, sizes, image }) => ({ name, types: sizes, image })), details: null };
  const network = template.network.kind === 'own' ? theirNetwork : template.network;
  return {
    templateFields: { template: { ...template, network, pools }, resolution, publicKey: null, adoptedFrom: 'machines' },
    notes: [
      'It can be listed, powered, shrunk and destroyed, but not grown or rebuilt, until you fix this and adopt it again:',
      ...cause.split('\n').map((line) => line.trim()),
    ],
  };
}
