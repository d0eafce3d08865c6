import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { Clock } from '../../../packages/core/src/base/clock.ts';
import type { Cluster } from '../../../packages/core/src/model/cluster.ts';
import type { StackEvent } from '../../../packages/core/src/model/inventory.ts';
import type { Cloud, Network, Pool, Template } from '../../../packages/core/src/model/template.ts';
import type { Batch, Outcome, Provider } from '../../../packages/core/src/cloud/contract.ts';

/** Tells the true time, but cuts every pause short. */
export const hastyClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => setTimeout(Math.min(ms, 5), undefined, { signal }).catch(() => signal?.throwIfAborted()),
};

export const publicKey = (() => {
  const raw = Buffer.from(generateKeyPairSync('ed25519').publicKey.export({ format: 'jwk' }).x!, 'base64url');
  return `ssh-ed25519 ${Buffer.concat([Buffer.from('\0\0\0\x0bssh-ed25519\0\0\0\x20'), raw]).toString('base64')}`;
})();

export function aPool(name: string, changes: Partial<Pool> = {}): Pool {
  return {
    name,
    count: 1,
    required: null,
    min: 0,
    max: null,
    sizes: ['small'],
    image: 'ubuntu-24.04',
    disk: { sizeGb: null, type: null },
    publicIp: false,
    spot: false,
    zone: null,
    userData: null,
    tags: {},
    groups: [],
    vars: {},
    settings: {},
    ...changes,
  };
}

export function ownNetwork(changes: Partial<Extract<Network, { kind: 'own' }>> = {}): Network {
  return {
    kind: 'own',
    cidr: '10.0.0.0/16',
    subnet: '10.0.0.0/20',
    nat: true,
    sshFrom: ['203.0.113.0/24'],
    ...changes,
  };
}

export function aTemplate(
  pools = [aPool('login', { publicIp: true }), aPool('compute', { count: 4 })],
  network = ownNetwork(),
): Template {
  return { name: 'lab', cloud: 'test', login: { user: 'ubuntu', key: '/nowhere/id_ed25519' }, network, pools };
}

/** The record that `up` would store, after a trip through JSON. Nothing is made in the cloud. */
export async function aCluster(
  provider: Provider,
  cloud: Cloud,
  template = aTemplate(),
  name = 'my_lab',
): Promise<Cluster> {
  const [account, { resolution }] = await Promise.all([provider.identify(), provider.resolve(template)]);
  const rest = { wanted: [], createdAt: Date.now(), createdBy: 'test', lastOperation: null };
  return JSON.parse(
    JSON.stringify({ id: randomUUID(), name, cloud, account, template, resolution, publicKey, ...rest }),
  );
}

export function aBatch(cluster: Cluster, pool: string, numbers: number[]): Batch {
  return {
    token: randomUUID(),
    pool,
    type: cluster.resolution.pools.find(({ name }) => name === pool)!.types[0],
    numbers,
  };
}

export function aWatch(signal = new AbortController().signal) {
  const events: StackEvent[] = [];
  return { signal, events, report: (event: StackEvent) => void events.push(event) };
}

/** A watch that gives up at the first event, and so leaves the stack half made. */
export function anImpatientWatch(reason = new Error('enough')) {
  const controller = new AbortController();
  return { signal: controller.signal, report: () => controller.abort(reason) };
}

/** Each outcome as `accepted`, or as its status and kind, such as `rejected capacity`. */
export function verdicts(outcomes: Outcome[]): string[] {
  return outcomes.map((outcome) =>
    outcome.status === 'accepted' ? 'accepted' : `${outcome.status} ${outcome.fault.kind}`,
  );
}

export function idsOf(outcomes: Outcome[]): string[] {
  return outcomes.map((outcome) => {
    if (outcome.status !== 'accepted') throw new Error(`A node was ${outcome.status}: ${outcome.fault.message}`);
    return outcome.id;
  });
}
