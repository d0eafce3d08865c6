import { addTo } from '../base/grouping.ts';
import type { Cluster, NodeRef, Wanted } from './cluster.ts';
import type { Machine, MachineState } from './inventory.ts';
import { nameOf, nodeName } from './names.ts';
import { editsSinceLaunch, outdatedKeys } from './outdated.ts';
import type { Market } from './placement.ts';
import { genericSizes } from './template.ts';
import type { Volume } from './volume.ts';

export type NodeState = Exclude<MachineState, 'gone'> | 'missing';

export type NodeVolume = Pick<Volume, 'name' | 'sizeGb' | 'type' | 'state' | 'device' | 'paths' | 'readOnly'>;

/** A node, with what we want and what exists side by side. */
export interface Node extends NodeRef {
  name: string;
  state: NodeState;
  /** A machine that carries the cluster's tag but is none of its wanted nodes. */
  stray: boolean;
  /** As in `Machine`. */
  stillBilled: boolean;
  /** The keys in which its pool has been edited since its machine was made, such as `size` and `image`. */
  outdated: string[];
  /** Its machine may not have the present `login.public_keys`. Only a cluster's view says so. */
  staleKeys?: true;
  groups?: string[];
  /** Those that are attached to it. Absent if there are none. */
  volumes?: NodeVolume[];
  reason: string | null;
  id: string | null;
  /** As the template has it, unless the machine has been given another type since. */
  size: string | null;
  type: string | null;
  /** As `Machine.image`. */
  imageId?: string;
  zone: string | null;
  /** As in `Machine`. A missing node has that of its last machine, while the cloud still lists that. */
  market?: Market;
  privateIp: string | null;
  publicIp: string | null;
  /** As in `Machine`. */
  sshPort?: number;
  createdAt: number | null;
}

const removedUntilOn = 'A spot node has no machine while it is off.';

/** The machines that exist, by name. Of two with one name the older is the node, unless it is on its way out. */
export function machinesByName(machines: readonly Machine[]): Map<string, Machine> {
  const named = new Map<string, Machine>();
  const rank = (machine: Machine): number => Number(machine.state === 'deleting');
  for (const machine of machines) {
    if (machine.state === 'gone') continue;
    const name = nameOf(machine);
    const duplicate = named.get(name);
    if (
      !duplicate ||
      (rank(machine) - rank(duplicate) ||
        machine.createdAt - duplicate.createdAt ||
        machine.id.localeCompare(duplicate.id)) < 0
    ) {
      named.set(name, machine);
    }
  }
  return named;
}

/** Matches a cluster's wanted nodes with its machines, in the template's order of pools and then by number. */
export function nodesOf(cluster: Cluster, allMachines: readonly Machine[]): Node[] {
  const machines = allMachines.filter((machine) => machine.clusterId === cluster.id);
  if (cluster.stack) {
    const found = machines.map((machine) => ({ ...toNode(cluster, machine, machine), groups: machine.groups ?? [] }));
    return found.sort((a, b) => a.pool.localeCompare(b.pool) || a.name.localeCompare(b.name));
  }
  const named = machinesByName(machines);
  const gone = machines.filter((machine) => machine.state === 'gone').toSorted((a, b) => a.createdAt - b.createdAt);
  const lastMachines = new Map(gone.map((machine) => [nodeName(machine.pool, machine.number), machine]));
  const matched = new Set<Machine>();
  const edits = editsSinceLaunch(cluster);
  const pools = new Map(cluster.template.pools.map((pool) => [pool.name, pool]));

  const nodes = cluster.wanted.map((ref): Node => {
    const name = nodeName(ref.pool, ref.number);
    const machine = named.get(name);
    if (!machine && ref.off) return { ...missingNode(cluster, ref), state: 'stopped', reason: removedUntilOn };
    if (!machine) {
      const { reason = null, market } = lastMachines.get(name) ?? {};
      return { ...missingNode(cluster, ref), reason, ...(market && { market }) };
    }
    matched.add(machine);
    const node = toNode(cluster, ref, machine);
    const types = cluster.resolution.pools.find((pool) => pool.name === ref.pool)?.types ?? [machine.type];
    if (!ref.sized && !types.includes(machine.type)) node.outdated.push('size');
    const pool = pools.get(ref.pool);
    if (edits.size > 0 || pool?.zones) node.outdated.push(...outdatedKeys(pool, machine, edits.get(machine.id) ?? []));
    return node;
  });
  for (const machine of machines) {
    if (machine.state === 'gone' || matched.has(machine)) continue;
    nodes.push({ ...toNode(cluster, machine, machine), stray: true });
  }
  const order = new Map(cluster.template.pools.map((pool, index) => [pool.name, index]));
  const place = (node: Node): number => order.get(node.pool) ?? order.size;
  return nodes.sort(
    (a, b) => place(a) - place(b) || (a.pool === b.pool ? a.number - b.number : a.pool.localeCompare(b.pool)),
  );
}

export function withTheirVolumes(nodes: Node[], all: readonly Volume[] = []): Node[] {
  const held = new Map<string | null, NodeVolume[]>();
  for (const { machineId, name, sizeGb, type, state, device, paths, readOnly } of all.toSorted((a, b) =>
    a.name.localeCompare(b.name),
  ))
    if (machineId !== null) addTo(held, machineId, { name, sizeGb, type, state, device, paths, readOnly });
  return held.size === 0
    ? nodes
    : nodes.map((node) => (held.has(node.id) ? { ...node, volumes: held.get(node.id) } : node));
}

export function hasMachine(node: Node): node is Node & { id: string } {
  return node.id !== null;
}

/** A spot node that was removed to power it off. */
export function isOffWithoutMachine({ state, id }: Node): boolean {
  return state === 'stopped' && id === null;
}

export function missingNode(cluster: Cluster, ref: NodeRef): Node {
  return toNode(cluster, ref, undefined);
}

function toNode(cluster: Cluster, ref: Wanted, machine: Machine | undefined): Node {
  const { pool, number } = ref;
  const sizes = cluster.template.pools.find(({ name }) => name === pool)?.sizes ?? [];
  const types = cluster.resolution.pools.find(({ name }) => name === pool)?.types ?? [];
  const type = machine?.type ?? ref.sized?.type ?? types[0] ?? null;
  return {
    name: nameOf(ref),
    pool,
    number,
    state: !machine || machine.state === 'gone' ? 'missing' : machine.state,
    stray: false,
    outdated: [],
    stillBilled: machine?.stillBilled ?? false,
    reason: machine?.reason ?? null,
    id: machine?.id ?? null,
    size: ref.sized?.type === type ? ref.sized.size : (sizes[types.indexOf(type ?? '')] ?? type),
    type,
    zone: machine?.zone ?? null,
    privateIp: machine?.privateIp ?? null,
    publicIp: machine?.publicIp ?? null,
    createdAt: machine?.createdAt ?? null,
    ...(machine?.market !== undefined && { market: machine.market }),
    ...(machine?.image !== undefined && { imageId: machine.image }),
    ...(machine?.sshPort !== undefined && { sshPort: machine.sshPort }),
  };
}

/** For people: with the port, where nodes share the address. */
export function describePublicAddress({ publicIp, sshPort }: Node): string | null {
  return sshPort === undefined ? publicIp : `${publicIp}:${sshPort}`;
}

/** `small (t3.small)` for a generic size, and the bare type otherwise. */
export function describeSize(size: string | null, type: string | null): string {
  return genericSizes.some((generic) => generic === size) && size !== type ? `${size} (${type})` : (type ?? '');
}
