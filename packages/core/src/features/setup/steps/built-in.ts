import { setMaxListeners } from 'node:events';
import { allEnded } from '../../../base/promises.ts';
import type { Run } from '../../../engine/runner/run.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { formatNodes, placeOf } from '../../../model/names.ts';
import type { Node } from '../../../model/node.ts';
import type { ClusterSsh } from '../../../ssh/contract.ts';
import { sharedMountsOf } from '../ansible/filesystems.ts';
import { bakedInto } from '../ansible/inventory.ts';
import { controllerOf, isServer, listServerOf } from '../ansible/servers.ts';
import { joinsByScript, runsScripts } from '../join/eligibility.ts';
import { Joiner } from '../join/joiner.ts';
import { TaskFailure } from '../join/script.ts';
import { PoolCounters } from './await-nodes.ts';
import { onEach } from './on-each.ts';
import { hostsAmong } from './own-nodes.ts';
import { nothing, runPlay, type SetupRequest, type SetupResult } from './playbook.ts';
import { quoteConsoles } from './quote-consoles.ts';

/** Ansible keeps a connection open to each of its hosts. */
const mostInOnePlay = 100;

interface Parts {
  run: Run;
  joiner: Joiner;
  /** The fresh nodes that join by script, and the rest. */
  workers: Node[];
  others: Node[];
  /** These three add their result to the setup's. */
  play: (fresh: Node[]) => Promise<SetupResult>;
  update: (old: Node[]) => Promise<SetupResult>;
  join: () => Promise<SetupResult>;
}

/** The built-in setup. It touches the fresh nodes and the servers. `isFirst` says that no Slurm of Muster's runs yet. */
export async function runBuiltIn(
  run: Run,
  reach: ClusterSsh,
  request: SetupRequest,
  isFirst: boolean,
): Promise<SetupResult> {
  const { template } = run.cluster;
  const { occasion, nodes, fresh, moreArgs = [] } = request;
  const told = toldOfChanges(run.cluster, nodes);
  if (!runsScripts(template) || moreArgs.length > 0) return playInBatches(run, reach, request, told);

  const [isFresh, isWorker] = [new Set(fresh), new Set(fresh.filter(({ pool }) => joinsByScript(template, pool)))];
  const [workers, others] = [[...isWorker], fresh.filter((node) => !isWorker.has(node))];
  const mounts = workers.length > 0 ? await sharedMountsOf(run) : [];
  const options = { isResuming: occasion === 'resume', waiting: run.signal, mayLinger: true, mounts };
  const joiner = new Joiner(run, reach, nodes, options);
  const results: SetupResult[] = [];
  const kept = (result: SetupResult): SetupResult => {
    results.push(result);
    return result;
  };
  const hosts = told.filter((node) => !isWorker.has(node));
  const old = told.filter((node) => !isFresh.has(node));
  let hasJoined = false;
  const parts: Parts = {
    run,
    joiner,
    workers,
    others,
    play: async (due) =>
      due.length > 0 ? kept(await playInBatches(run, reach, { ...request, fresh: due }, hosts)) : nothing,
    update: async (due) => kept(await onEach(run, 'update', due, (node) => joiner.update(node))),
    async join() {
      hasJoined = true;
      const result = kept(await joinWorkers(run, joiner, nodes, workers));
      // Each worker's own state has been checked, so a failure here is none of theirs.
      await joiner.settle().catch(() => run.signal.throwIfAborted());
      return result;
    },
  };

  // Slurm may be running on these workers, and the others are about to get their users.
  const isGuarded = !isFirst && joiner.checksSlurm;
  const checked = isGuarded && others.length > 0 ? workers : [];
  if (kept(await onEach(run, 'check', checked, (node) => joiner.checkSlurm(node))).failure === null) {
    if (others.some((node) => isServer(template, node))) await withFreshServers(parts, nodes, isGuarded);
    else if ((await parts.update(old)).failure === null) await allEnded([parts.play(others), parts.join()]);
  }
  if (!hasJoined && workers.length > 0)
    run.epilogue.set('workers', `Because of that, these workers were not set up: ${formatNodes(workers)}.`);
  return combined([...results, { ...nothing, changed: joiner.changed }]);
}

/** With `isGuarded`, a failure on any node may be the check of Slurm, which must hold back every node's users. */
async function withFreshServers(parts: Parts, nodes: Node[], isGuarded: boolean): Promise<void> {
  const { run, joiner, workers, others, play, update, join } = parts;
  const { template } = run.cluster;
  const servers = others.filter((node) => isServer(template, node));
  const areReady = ({ done }: SetupResult): boolean => servers.every((node) => done.includes(node));
  let played = await whileInstalling(run, joiner, workers, () => play(others));
  if (workers.length === 0) return;
  // A play that failed on one host counts for none, and the workers need only the servers.
  const failed = new Set(played.counters.flatMap(({ failures }) => failures.flatMap((it) => it.nodes.map(placeOf))));
  if (!areReady(played) && !isGuarded && !servers.some((node) => failed.has(placeOf(node))))
    played = await play(servers);
  if (!areReady(played)) return;
  const controller = controllerOf(template, hostsAmong(run.cluster, nodes));
  if ((await update(controller ? [controller] : [])).failure === null) await join();
}

/** The nodes that must be logged in to when others come or go. The rest follow the list of nodes. */
function toldOfChanges(cluster: Cluster, nodes: Node[]): Node[] {
  const hosts = hostsAmong(cluster, nodes);
  if (listServerOf(cluster.template, nodes)?.state === 'running')
    return hosts.filter((node) => isServer(cluster.template, node));
  const configured = new Set<string | null>(cluster.readiness?.configured);
  return hosts.filter((node) => configured.has(node.id) || isServer(cluster.template, node));
}

function combined(results: SetupResult[]): SetupResult {
  return {
    counters: results.flatMap(({ counters }) => counters),
    done: results.flatMap(({ done }) => done),
    changed: results.reduce((sum, { changed }) => sum + changed, 0),
    failure: results.find(({ failure }) => failure !== null)?.failure ?? null,
  };
}

/** The servers come first, and are hosts of each later play. */
async function playInBatches(run: Run, reach: ClusterSsh, request: SetupRequest, told: Node[]): Promise<SetupResult> {
  const rank = (node: Node): number => Number(!isServer(run.cluster.template, node));
  const waiting = request.fresh.toSorted((a, b) => rank(a) - rank(b));
  const results: SetupResult[] = [];
  do {
    const fresh = waiting.splice(0, mostInOnePlay);
    const old = told.filter((node) => results.length === 0 || rank(node) === 0);
    const only = new Set([...old, ...fresh].map(({ name }) => name));
    results.push(await runPlay(run, reach, { ...request, fresh }, only));
  } while (waiting.length > 0 && results.at(-1)?.done.length !== 0);
  return combined(results);
}

/** Has the workers install their packages for as long as `work` lasts. */
async function whileInstalling<T>(run: Run, joiner: Joiner, workers: Node[], work: () => Promise<T>): Promise<T> {
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  const bare = workers.filter((node) => !bakedInto(node, run.cluster).includes('slurm_worker'));
  const installing = Promise.all(bare.map((node) => joiner.startInstall(node, over.signal)));
  try {
    return await work();
  } finally {
    over.abort();
    await installing;
  }
}

async function joinWorkers(run: Run, joiner: Joiner, nodes: Node[], workers: Node[]): Promise<SetupResult> {
  const { name } = run.cluster;
  const advice = `They are running. Fix the cause and run \`muster up ${name}\`, or \`muster setup ${name}\` if you edit the template.`;
  const counters = new PoolCounters(run, { verb: 'join', shortfall: 'did not join', advice }, nodes, workers);
  const unready = new Set(workers);
  await joiner
    .join(workers, {
      joined(node, warning) {
        unready.delete(node);
        counters.succeed(node, warning);
      },
      failed(node, error) {
        if (error instanceof TaskFailure) unready.delete(node);
        counters.fail(node, error);
      },
    })
    .finally(() => quoteConsoles(run, unready));
  const { failed } = counters;
  const failure = failed.size > 0 ? `on ${formatNodes([...failed])}` : null;
  return { ...nothing, counters: counters.finish(), done: workers.filter((node) => !failed.has(node)), failure };
}
