import { join } from 'shlex';
import { defined } from '../../../base/defined.ts';
import { MusterError } from '../../../base/errors.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { SharedMount } from '../../../model/filesystem.ts';
import { takesSetup } from '../../../model/link.ts';
import type { Node } from '../../../model/node.ts';
import type { SecretValues } from '../../../model/secrets.ts';
import { gatewayOf, type Pool, type Settings, userOf } from '../../../model/template.ts';
import { declaredName } from '../../../model/volume.ts';
import { describeCluster, type Described, settingsAsVars, unlistedPools } from './elasticluster.ts';
import { nodeFilesystemsOf } from './filesystems.ts';
import { firewallOf, firewallPools } from './firewall.ts';
import { iniInventory } from './ini-inventory.ts';
import { nodeListOf } from './node-list.ts';
import { usesPmix } from './pmix.ts';
import { groupsOf, homeServerOf, listServerOf } from './servers.ts';
import { noticeCheckOf } from './spot-notice.ts';

type Json = Settings[string];

/** What an inventory script prints for `--list`. */
export type AnsibleInventory = Record<string, Json>;

export interface InventoryInput {
  cluster: Described &
    Pick<Cluster, 'id' | 'wanted' | 'earlier' | 'adoptedFrom'> &
    Partial<Pick<Cluster, 'resolution'>>;
  /** The cluster's own nodes that have a machine. */
  nodes: readonly Node[];
  fresh: readonly string[];
  /** The names of the hosts, if not all running nodes are. */
  only?: ReadonlySet<string> | undefined;
  /** What `ssh` is given to reach a node. */
  routeTo: (node: Node) => { host: string; options: string[] };
  /** Without them, `secret_vars` are left out. */
  secretValues?: SecretValues | undefined;
  /** Without them, no file system is mounted or unmounted. */
  mounts?: readonly SharedMount[] | undefined;
  /** A folder that the playbook may write to. */
  output?: string;
}

export type AttachedVolume = {
  name: string;
  size_gb: number;
  paths: string[];
  read_only: boolean;
  mount: string | null;
  filesystem: string | null;
};

export const freshGroup = 'muster_new';

const setByMuster =
  /^(ansible_(host|ssh_args)|muster_(pool|private_ip|public_ip|id|type|volumes|baked|filesystems|notice_check))$/;

const sshSettings = '-o StrictHostKeyChecking=accept-new -o ControlMaster=auto -o ControlPersist=60s';

export function inventoryOf(input: InventoryInput): AnsibleInventory {
  const { cluster, nodes, fresh, routeTo, output = '.' } = input;
  const { pools, login, network, setup } = cluster.template;
  const poolNamed = new Map(pools.map((pool) => [pool.name, pool]));
  const running = hostsOf(input);
  const isFresh = new Set(fresh);

  const groups = new Map([[freshGroup, running.flatMap(({ name }) => (isFresh.has(name) ? [name] : []))]]);
  for (const [pool, ownGroup] of poolGroups(pools)) {
    const members = running.flatMap((node) => (node.pool === pool.name ? [node.name] : []));
    for (const group of new Set([ownGroup, ...pool.groups]))
      groups.set(group, [...(groups.get(group) ?? []), ...members]);
  }
  groups.delete('all');
  // A playbook of ElastiCluster's tells by `groups` what a cluster has.
  if (setup?.elasticluster)
    for (const group of pools.flatMap((pool) => pool.groups)) if (groups.get(group)?.length === 0) groups.delete(group);

  const hostVars = (node: Node): Json => {
    const { host, options } = routeTo(node);
    return {
      ...(login && { ansible_user: userOf(cluster.template, node.pool) }),
      ...(login?.key && setup?.elasticluster && { ansible_ssh_private_key_file: login.key.replaceAll('%', '%%') }),
      ...settingsAsVars(cluster.template),
      ...poolNamed.get(node.pool)?.vars,
      ...secretsOf(poolNamed.get(node.pool), input),
      ansible_host: host,
      // OpenSSH keeps the first value that it meets, and these come first. Ansible gives them to sftp and scp too.
      ansible_ssh_args: `${join(options)} ${sshSettings} ${setup?.environment?.ANSIBLE_SSH_ARGS ?? ''}`.trimEnd(),
      muster_pool: node.pool,
      muster_private_ip: node.privateIp,
      muster_public_ip: node.publicIp,
      muster_id: node.id,
      muster_type: node.type,
      muster_baked: bakedInto(node, cluster),
      muster_volumes: volumesOf(node, poolNamed.get(node.pool)),
      ...defined({
        muster_filesystems: input.mounts && nodeFilesystemsOf(cluster.template, input.mounts, node),
        muster_notice_check: noticeCheckOf(cluster, node),
      }),
    };
  };
  const gateway = gatewayOf(cluster.template);
  const vars = {
    ...(setup?.elasticluster && { elasticluster: describeCluster(cluster, nodes, output) }),
    muster_cluster: cluster.name,
    muster_cluster_id: cluster.id,
    // A provider may put public nodes outside the template's `subnet`.
    muster_subnet: network.kind === 'own' ? network.cidr : null,
    ...(gateway && { muster_gateway: gateway.role }),
    ...(firewallPools(cluster).length > 0 && { muster_firewall: { ...firewallOf(cluster, nodes) } }),
    ...(usesPmix(cluster.template) && { muster_pmix: true }),
    muster_pools: describePools(cluster, nodes),
    muster_nodes: describeNodes(cluster, nodes),
    muster_servers: {
      home: describeNodes(cluster, [homeServerOf(cluster.template, nodes) ?? []].flat())[0] ?? null,
      node_list: describeNodes(cluster, [listServerOf(cluster.template, nodes) ?? []].flat())[0] ?? null,
    },
    muster_node_list: nodeListOf(cluster, nodes),
  };
  return {
    ...Object.fromEntries([...groups].map(([name, hosts]) => [name, { hosts }])),
    all: { hosts: running.map(({ name }) => name), children: [...groups.keys()], vars: asText(vars) },
    _meta: { hostvars: Object.fromEntries(running.map((node) => [node.name, asText(hostVars(node))])) },
  };
}

export function describePools(cluster: InventoryInput['cluster'], nodes: readonly Node[]): Json {
  return Object.fromEntries(
    cluster.template.pools.map((pool) => [
      pool.name,
      {
        groups: pool.groups,
        count: cluster.wanted.filter((node) => node.pool === pool.name).length,
        min: pool.min,
        max: pool.max,
        type: nodes.find((node) => node.pool === pool.name)?.type ?? pool.sizes[0] ?? null,
        vars: pool.vars,
        ...(pool.fabric && { fabric: true }),
        ...(pool.autoscale && { autoscale: offerOf(pool, cluster) }),
      },
    ]),
  );
}

export function describeNodes({ template }: InventoryInput['cluster'], nodes: readonly Node[]): Json[] {
  return nodes.map(({ name, pool, id, type, privateIp, state }) => ({
    name,
    pool,
    id,
    type,
    groups: groupsOf(template, pool),
    private_ip: privateIp,
    running: state === 'running',
  }));
}

/**
 * With `setup.elasticluster`, the texts among the user's own variables once more. They went through an INI inventory
 * there, so Ansible reads this one after the other.
 */
export function retypedVars(input: Pick<InventoryInput, 'cluster' | 'nodes' | 'only'>): string | undefined {
  const { template } = input.cluster;
  if (!template.setup?.elasticluster) return undefined;
  const byPool = new Map(
    template.pools.map(({ name, vars, secretVars = {} }) => {
      const texts = Object.entries({ ...settingsAsVars(template), ...vars }).flatMap(([key, value]) =>
        typeof value === 'string' && !setByMuster.test(key) && !Object.hasOwn(secretVars, key)
          ? [[key, value] as const]
          : [],
      );
      return [name, Object.fromEntries(texts)];
    }),
  );
  return iniInventory(new Map(hostsOf(input).map(({ name, pool }) => [name, byPool.get(pool) ?? {}])));
}

function hostsOf({ cluster, nodes, only }: Pick<InventoryInput, 'cluster' | 'nodes' | 'only'>): Node[] {
  const unlisted = unlistedPools(cluster.template);
  return nodes.filter(
    ({ name, state, pool }) =>
      state === 'running' &&
      !unlisted.includes(pool) &&
      takesSetup(cluster.template, pool) &&
      (only?.has(name) ?? true),
  );
}

/** A node from before its pool was edited may have another image, and an adopted record cannot tell which those are. */
export function bakedInto(
  { id, pool }: Node,
  { resolution, earlier = [], adoptedFrom }: InventoryInput['cluster'],
): string[] {
  if (adoptedFrom || earlier.some(({ ids }) => id !== null && ids.includes(id))) return [];
  return resolution?.pools.find(({ name }) => name === pool)?.baked ?? [];
}

/** What a node of the pool is said to offer. Null for what is not known. */
function offerOf({ name, autoscale }: Pool, { resolution }: InventoryInput['cluster']): Json {
  const shape = { ...resolution?.pools.find((pool) => pool.name === name)?.shape, ...autoscale?.shape };
  return { cpus: shape.cpus ?? null, memory_mb: shape.memoryMb ?? null, gpus: shape.gpus ?? null };
}

function secretsOf(pool: Pool | undefined, { secretValues }: InventoryInput): Settings {
  if (!secretValues) return {};
  return Object.fromEntries(
    Object.entries(pool?.secretVars ?? {}).map(([name, variable]) => {
      const value = secretValues[variable];
      if (value === undefined) throw new MusterError('config', `The runner was not given ${variable}. Try again.`);
      return [name, value];
    }),
  );
}

/** Those that are attached to a node. Only one that its pool declares for it has a `mount`. */
export function volumesOf(node: Node, pool: Pool | undefined): AttachedVolume[] {
  return (node.volumes ?? []).map(({ name, sizeGb, paths, readOnly }) => {
    const { mount = null, filesystem = null } =
      pool?.volumes?.find((declared) => declaredName(node, declared.name) === name) ?? {};
    return { name, size_gb: sizeGb, paths, read_only: readOnly, mount, filesystem };
  });
}

/** A group's name holds no hyphen. If that makes two alike, the later one gains an underscore. */
function poolGroups(pools: readonly Pool[]): [Pool, string][] {
  const taken = new Set(pools.map(({ name }) => name));
  return pools.map((pool) => {
    let name = pool.name.replaceAll('-', '_');
    while (name !== pool.name && taken.has(name)) name += '_';
    taken.add(name);
    return [pool, `pool_${name}`];
  });
}

/** Marks whatever Ansible would take for a template. */
function asText(value: Json): Json {
  if (typeof value === 'string') return /\{[{%#]|^#jinja2:/.test(value) ? { __ansible_unsafe: value } : value;
  if (Array.isArray(value)) return value.map(asText);
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, asText(inner)]));
}
