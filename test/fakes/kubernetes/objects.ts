import { setTimeout } from 'node:timers/promises';
import type { Lifetime } from '../../support/sandbox.ts';
import type { ApiServer } from './server.ts';

const nodes = '/api/v1/nodes';
const pods = '/api/v1/namespaces/default/pods';
const budgets = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';

/** Does what kubelets and controllers would, and empties the server when the test ends. */
export function objectsOn({ call }: ApiServer, test: Lifetime) {
  const list = async (path: string): Promise<any[]> => (await call('GET', path)).items;
  const names = (items: any[]): string[] => items.map(({ metadata }) => metadata.name);
  const silent = new Set<string>();
  const over = new AbortController();

  const kubelets = (async () => {
    for (; !over.signal.aborted; await setTimeout(100)) {
      for (const { metadata, spec } of await list(pods)) {
        if (metadata.deletionTimestamp && !silent.has(spec.nodeName))
          await call('DELETE', `${pods}/${metadata.name}`, { gracePeriodSeconds: 0 });
      }
    }
  })();
  test.after(async () => {
    over.abort();
    await kubelets;
    for (const path of [pods, budgets, nodes]) await call('DELETE', path, { gracePeriodSeconds: 0 });
  });

  async function allow(name: string, disruptionsAllowed: number): Promise<void> {
    const health = { currentHealthy: 1 + disruptionsAllowed, desiredHealthy: 1, expectedPods: 2 };
    await call('PATCH', `${budgets}/${name}/status`, {
      status: { observedGeneration: 1, disruptionsAllowed, ...health },
    });
  }

  return {
    allow,
    nodes: async () => names(await list(nodes)),
    pods: async () => names(await list(pods)),
    cordoned: async () => names((await list(nodes)).filter(({ spec }) => spec.unschedulable)),
    cordon: (name: string) => call('PATCH', `${nodes}/${name}`, { spec: { unschedulable: true } }),

    async addNode(
      name: string,
      { id = '', address = '', ready = true, labels = {}, taints = [] as object[], allocatable = {} } = {},
    ): Promise<void> {
      if (!ready) silent.add(name);
      await call('POST', nodes, {
        metadata: { name, labels },
        spec: { providerID: id && `aws:///eu-west-1a/${id}`, taints },
        status: {
          allocatable,
          addresses: address ? [{ type: 'InternalIP', address }] : [],
          conditions: [{ type: 'Ready', status: ready ? 'True' : 'Unknown' }],
        },
      });
    },

    /** Its label `app` is its name. An `owner` of `Node` makes a mirror pod. */
    async addPod(
      name: string,
      nodeName: string,
      { owner = 'ReplicaSet', phase = 'Running', grace = 30, requests = {} } = {},
    ) {
      await call('POST', pods, {
        metadata: {
          name,
          labels: { app: name },
          annotations: owner === 'Node' ? { 'kubernetes.io/config.mirror': 'hash' } : {},
          ownerReferences: owner ? [{ apiVersion: 'apps/v1', kind: owner, name, uid: name, controller: true }] : [],
        },
        spec: {
          nodeName,
          terminationGracePeriodSeconds: grace,
          containers: [{ name: 'main', image: 'none', resources: { requests } }],
        },
      });
      await call('PATCH', `${pods}/${name}/status`, {
        status: { phase, conditions: [{ type: 'Ready', status: 'True' }] },
      });
    },

    /** One that the scheduler found no node for. The API server itself marks one that is gated. */
    async addWaiting(
      name: string,
      spec: object = {},
      { owner = 'Job', message = 'Insufficient cpu', status = {} } = {},
    ) {
      await call('POST', pods, {
        metadata: { name, ownerReferences: [{ apiVersion: 'v1', kind: owner, name, uid: name, controller: true }] },
        spec: { containers: [{ name: 'main', image: 'none' }], ...spec },
      });
      if ('schedulingGates' in spec) return;
      const conditions = [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message }];
      await call('PATCH', `${pods}/${name}/status`, { status: { conditions, ...status } });
    },

    /** It allows no disruption at first. */
    async addBudget(name: string, app: string): Promise<void> {
      await call('POST', budgets, {
        metadata: { name },
        spec: { minAvailable: 1, selector: { matchLabels: { app } } },
      });
      await allow(name, 0);
    },
  };
}
