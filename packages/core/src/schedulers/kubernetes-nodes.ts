import * as z from 'zod';
import type { Node } from '../model/node.ts';
import { resourcesSchema } from './kubernetes-resources.ts';

/** Marks a cordon as Muster's. */
export const cordonMark = 'muster/cordoned';

export const kubeNodeSchema = z
  .object({
    metadata: z.object({
      name: z.string(),
      uid: z.string(),
      labels: z.record(z.string(), z.string()).default({}),
      annotations: z.record(z.string(), z.string()).optional(),
    }),
    spec: z.object({
      providerID: z.string().default(''),
      unschedulable: z.boolean().default(false),
      taints: z.array(z.object({ key: z.string(), value: z.string().default(''), effect: z.string() })).default([]),
    }),
    status: z.object({
      allocatable: resourcesSchema,
      addresses: z.array(z.object({ type: z.string(), address: z.string() })).default([]),
      conditions: z.array(z.object({ type: z.string(), status: z.string() })).default([]),
    }),
  })
  .transform(({ metadata, spec, status }) => ({
    name: metadata.name,
    uid: metadata.uid,
    labels: metadata.labels,
    taints: spec.taints,
    allocatable: status.allocatable,
    providerId: spec.providerID,
    addresses: status.addresses.filter(({ type }) => type === 'InternalIP').map(({ address }) => address),
    ready: status.conditions.some(({ type, status }) => type === 'Ready' && status === 'True'),
    cordoned: spec.unschedulable,
    marked: metadata.annotations?.[cordonMark] !== undefined,
  }));
export type KubeNode = z.infer<typeof kubeNodeSchema>;

/** These distributions make a providerID of the Node's name, so it tells nothing of the machine. */
const namesOnly = /^(k3s|rke2):\/\//;

/**
 * Finds which of our nodes each Node is. Names and private addresses repeat from cluster to cluster, and addresses from
 * one machine to the next, so each counts only where nothing stronger speaks against it.
 */
export function matchNodes(kubeNodes: readonly KubeNode[], nodes: readonly Node[]): Map<KubeNode, Node> {
  const machines = nodes.filter(({ id }) => id !== null);
  const byId = new Map(machines.map((node) => [node.id?.toLowerCase().replace(/^\//, ''), node]));
  const byAddress = new Map(machines.map((node) => [node.privateIp, node]));
  const byName = new Map(machines.toReversed().map((node) => [node.name, node]));

  const claimOf = ({ name, providerId, addresses }: KubeNode): { node: Node | undefined; strength: number } => {
    if (providerId && !namesOnly.test(providerId)) {
      const parts = providerId.toLowerCase().split('/');
      return { node: parts.map((_, index) => byId.get(parts.slice(index).join('/'))).find(Boolean), strength: 4 };
    }
    const namesake = byName.get(name.replace(/\..*/, ''));
    if (addresses.length === 0) return { node: namesake, strength: 1 };
    const node = addresses.map((address) => byAddress.get(address)).find(Boolean);
    if (!namesake) return { node, strength: 2 };
    return { node: node?.name === namesake.name ? node : undefined, strength: 3 };
  };

  const claims = kubeNodes.map((kubeNode) => ({ kubeNode, ...claimOf(kubeNode) }));
  claims.sort((a, b) => b.strength - a.strength || Number(b.kubeNode.ready) - Number(a.kubeNode.ready));
  const taken = new Set<Node>();
  const matches = new Map<KubeNode, Node>();
  for (const { kubeNode, node } of claims) {
    if (!node || taken.has(node)) continue;
    taken.add(node);
    matches.set(kubeNode, node);
  }
  return matches;
}
