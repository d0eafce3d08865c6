import type { V1Pod, V1PodSpec } from '@kubernetes/client-node/dist/api.js';
import { printable } from '../base/wording.ts';
import { declaredDrain } from '../model/drain.ts';
import type { Node } from '../model/node.ts';
import type { Template } from '../model/template.ts';
import type { Queue, Work, Worker } from './contract.ts';
import type { KubernetesApi, Stored } from './kubernetes-api.ts';
import type { KubeNode } from './kubernetes-nodes.ts';
import { admits, keepsApart, newcomersOf } from './kubernetes-placement.ts';
import { holdersOf, isFixture, memberOf, type Pod, podOf, unfinished } from './kubernetes-pods.ts';
import { requestsOf, type Resources, shapeOf, sumOf } from './kubernetes-resources.ts';

/** Only the scheduler's message says that a claim is missing or unbound, or that its volume lies elsewhere. */
const waitsOnVolume = /persistent ?volume|volume node affinity|ephemeral volume|available volume zone/i;

interface Load extends Pod {
  spec: V1PodSpec;
  createdAt: number;
  requests: Resources;
  /** Room is being made for it there. */
  nominated: string;
  unschedulable: boolean;
}

function loadOf(pod: Stored<V1Pod>): Load {
  const { metadata, spec = { containers: [] }, status } = pod;
  return {
    ...podOf(pod),
    spec,
    createdAt: metadata.creationTimestamp?.getTime() ?? 0,
    requests: requestsOf(spec),
    nominated: status?.nominatedNodeName ?? '',
    // A gated pod has the reason SchedulingGated.
    unschedulable: (status?.conditions ?? []).some(
      ({ type, status, reason, message = '' }) =>
        type === 'PodScheduled' && status === 'False' && reason === 'Unschedulable' && !waitsOnVolume.test(message),
    ),
  };
}

export async function readQueue(
  api: KubernetesApi,
  { all, matches }: { all: KubeNode[]; matches: Map<KubeNode, Node> },
  { pools }: Template,
  now: number,
): Promise<Queue> {
  const pods = (await api.pods(unfinished)).map(loadOf);
  const byNode = new Map(all.map(({ name }): [string, Load[]] => [name, []]));
  for (const pod of pods) byNode.get(pod.node || pod.nominated)?.push(pod);
  const members = all.map((kubeNode) =>
    workerOf(kubeNode, matches.get(kubeNode), byNode.get(kubeNode.name) ?? [], now),
  );

  const offers = pools.flatMap((pool) => {
    const own = all.filter((kubeNode) => matches.get(kubeNode)?.pool === pool.name);
    if (own.length === 0 && declaredDrain(pool)?.kind !== 'kubernetes') return [];
    return [{ name: pool.name, newcomers: newcomersOf(pool, own, all) }];
  });
  const waiting = pods
    .filter(wantsNode)
    .toSorted((a, b) => (b.spec.priority ?? 0) - (a.spec.priority ?? 0) || a.createdAt - b.createdAt)
    .map(({ namespace, name, spec, requests }): Work => {
      const ports = [...(spec.initContainers ?? []), ...spec.containers].flatMap((container) => container.ports ?? []);
      return {
        name: printable(`pod ${namespace}/${name}`),
        copies: 1,
        nodes: 1,
        each: shapeOf(requests),
        // Which pods it could share with is not worked out, so it counts as wanting a node of its own.
        exclusive: keepsApart(spec) || ports.some(({ hostPort = 0 }) => hostPort > 0),
        pools: offers.flatMap((pool) =>
          pool.newcomers.some((newcomer) => admits(newcomer, spec, requests)) ? [pool.name] : [],
        ),
      };
    });
  return { members, waiting: waiting.filter((work) => work.pools.length > 0) };
}

function wantsNode(pod: Load): boolean {
  const placed = pod.node !== '' || pod.nominated !== '';
  return pod.unschedulable && !placed && pod.endsAt === null && !isFixture(pod) && !pod.spec.resourceClaims?.length;
}

function workerOf(kubeNode: KubeNode, node: Node | undefined, pods: readonly Load[], now: number): Worker {
  const { allocatable, ready, cordoned, taints } = kubeNode;
  const taken = (some: readonly Load[]): Resources => sumOf(some.map(({ requests }) => requests));
  const pressed = taints.some(({ key }) => /^node\.kubernetes\.io\/(\w+-pressure|network-unavailable)$/.test(key));
  const open = ready && !cordoned && !pressed && pods.length < (allocatable.pods ?? Infinity);
  return {
    ...memberOf(kubeNode, node, holdersOf(kubeNode, pods, now)),
    shape: shapeOf(allocatable, taken(pods.filter(isFixture))),
    free: shapeOf(open ? allocatable : {}, taken(pods)),
    idleMs: null,
  };
}
