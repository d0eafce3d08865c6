import type { V1NodeSelectorRequirement, V1PodAffinity, V1PodSpec, V1Taint } from '@kubernetes/client-node/dist/api.js';
import * as z from 'zod';
import type { Pool } from '../model/template.ts';
import type { KubeNode } from './kubernetes-nodes.ts';
import { isGpu, type Resources } from './kubernetes-resources.ts';

// Whether a pod could be put on a node that a pool does not have yet.

const hostLabel = 'kubernetes.io/hostname';
const architectureLabel = 'kubernetes.io/arch';

/** What a new node will be like. Its resources are null while the pool has no Node to tell by. */
export type Newcomer = Pick<KubeNode, 'labels' | 'taints'> & { allocatable: Resources | null };

/** Those that tell of a Node's present state, and not of its kind. */
const passingTaint = /^node(\.cloudprovider)?\.kubernetes\.io\//;
/** No selector can name it, as none can name a node that is yet to come. */
const unnamed = '?';

const words = z.union([z.array(z.string()), z.string().transform((one) => [one])]).catch([]);
const agentSchema = z
  .object({ 'node-label': words, 'node-taint': words })
  .catch({ 'node-label': [], 'node-taint': [] });

/** It is like the pool's own Nodes. With none, it is what the k3s role would make, on the others' architecture. */
export function newcomersOf(pool: Pool, own: readonly KubeNode[], all: readonly KubeNode[]): Newcomer[] {
  if (own.length > 0) {
    const kinds = own.map(({ labels, taints, allocatable }) => ({
      labels: { ...labels, [hostLabel]: unnamed },
      taints: taints.filter(({ key }) => !passingTaint.test(key)),
      allocatable,
    }));
    const keyOf = ({ labels, taints, allocatable }: (typeof kinds)[number]): string =>
      JSON.stringify([labels, taints, Object.keys(allocatable)]);
    return [...new Map(kinds.map((kind) => [keyOf(kind), kind])).values()];
  }
  const agent = agentSchema.parse(pool.vars.k3s_agent_config);
  const parts = (key: keyof typeof agent): string[][] =>
    agent[key].flatMap((item) => item.split(',')).map((item) => /^([^=:]*)=?([^:]*):?(.*)$/.exec(item)?.slice(1) ?? []);
  const labels = {
    [hostLabel]: unnamed,
    'kubernetes.io/os': 'linux',
    [architectureLabel]: all[0]?.labels[architectureLabel] ?? 'amd64',
    'muster/pool': pool.name,
    ...Object.fromEntries(parts('node-label').map(([key = '', value = '']) => [key, value])),
  };
  const taints = parts('node-taint').map(([key = '', value = '', effect = '']) => ({ key, value, effect }));
  return [{ labels, taints, allocatable: null }];
}

export function admits({ labels, taints, allocatable }: Newcomer, pod: V1PodSpec, requests: Resources): boolean {
  const terms = pod.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const has = ([name, amount]: [string, number]): boolean =>
    amount === 0 ||
    name === 'cpu' ||
    name === 'memory' ||
    // A Node shows its GPUs only once their plugin runs, so they are left to the pool's shape.
    isGpu(name) ||
    (allocatable ? (allocatable[name] ?? 0) >= amount : name === 'ephemeral-storage');
  return (
    Object.entries(pod.nodeSelector ?? {}).every(([key, value]) => labels[key] === value) &&
    (terms?.some(
      ({ matchExpressions = [], matchFields = [] }) =>
        matchExpressions.length + matchFields.length > 0 &&
        matchExpressions.every((rule) => holds(rule, labels[rule.key])) &&
        matchFields.every((rule) => holds(rule, unnamed)),
    ) ??
      true) &&
    taints.every((taint) => taint.effect === 'PreferNoSchedule' || tolerates(pod, taint)) &&
    Object.entries(requests).every(has) &&
    // A new node has no pod to be beside.
    !isByHost(pod.affinity?.podAffinity)
  );
}

/** Whether it must keep off nodes that have certain other pods. */
export function keepsApart({ affinity, topologySpreadConstraints = [] }: V1PodSpec): boolean {
  const spread = topologySpreadConstraints.filter(({ whenUnsatisfiable }) => whenUnsatisfiable === 'DoNotSchedule');
  return isByHost(affinity?.podAntiAffinity) || spread.some(({ topologyKey }) => topologyKey === hostLabel);
}

function isByHost({ requiredDuringSchedulingIgnoredDuringExecution: rules = [] }: V1PodAffinity = {}): boolean {
  return rules.some(({ topologyKey }) => topologyKey === hostLabel);
}

function holds({ operator, values = [] }: V1NodeSelectorRequirement, label: string | undefined): boolean {
  if (label === undefined) return operator === 'NotIn' || operator === 'DoesNotExist';
  if (operator === 'In' || operator === 'NotIn') return values.includes(label) === (operator === 'In');
  if (operator === 'Gt') return Number(label) > Number(values[0]);
  if (operator === 'Lt') return Number(label) < Number(values[0]);
  return operator === 'Exists';
}

function tolerates({ tolerations = [] }: V1PodSpec, taint: V1Taint): boolean {
  return tolerations.some(
    ({ key, operator = 'Equal', value = '', effect }) =>
      (!effect || effect === taint.effect) &&
      (!key || key === taint.key) &&
      (operator === 'Exists' || (operator === 'Equal' && value === (taint.value ?? ''))),
  );
}
