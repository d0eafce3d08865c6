import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { messageOf } from '../../../base/errors.ts';
import { allEnded } from '../../../base/promises.ts';
import { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import type { Run } from '../../../engine/runner/run.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { formatNodes } from '../../../model/names.ts';
import type { Node } from '../../../model/node.ts';
import type { ClusterSsh } from '../../../ssh/contract.ts';
import { bakedInto } from '../ansible/inventory.ts';
import { controllerOf, isServer, nameServerOf } from '../ansible/servers.ts';
import { joinsByScript, runsScripts } from '../join/eligibility.ts';
import { Joiner } from '../join/joiner.ts';
import { TaskFailure } from '../join/script.ts';
import { adviceOnSetup, PoolCounters } from './await-nodes.ts';
import { hostsAmong } from './own-nodes.ts';
import { runPlay, type SetupRequest, type SetupResult } from './playbook.ts';

/** Ansible keeps a connection open to each of its hosts. */
const mostInOnePlay = 100;
const updatesAtOnce = 16;

const nothing: SetupResult = { counters: [], done: [], changed: 0, failure: null };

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

  const workers = fresh.filter(({ pool }) => joinsByScript(template, pool));
  const isWorker = new Set(workers);
  const others = fresh.filter((node) => !isWorker.has(node));
  const joiner = new Joiner(run, reach, nodes, {
    isResuming: occasion === 'resume',
    waiting: run.signal,
    mayLinger: true,
  });
  const play = async (): Promise<SetupResult> =>
    others.length === 0
      ? nothing
      : playInBatches(
          run,
          reach,
          { ...request, fresh: others },
          told.filter((node) => !isWorker.has(node)),
        );
  const update = (old: Node[]): Promise<SetupResult> => onEach(run, 'update', old, (node) => joiner.update(node));
  const join = (): Promise<SetupResult> => joinWorkers(run, joiner, nodes, workers);
  const results: SetupResult[] = [];
  const passes = (result: SetupResult): boolean => results.push(result) > 0 && result.failure === null;
  const outcome = (): SetupResult => combined([...results, { ...nothing, changed: joiner.changed }]);
  const controllers = [controllerOf(template, hostsAmong(run.cluster, nodes)) ?? []].flat();

  // Slurm may be running on these workers, and the others are about to get their users.
  const checked = isFirst || others.length === 0 || !joiner.checksSlurm ? [] : workers;
  if (!passes(await onEach(run, 'check', checked, (node) => joiner.checkSlurm(node)))) return outcome();

  const freshServers = others.filter((node) => isServer(template, node));
  if (freshServers.length > 0) {
    const played = await whileInstalling(run, joiner, workers, play);
    results.push(played);
    const areReady = freshServers.every((node) => played.done.includes(node));
    if (!areReady || workers.length === 0 || !passes(await update(controllers))) return outcome();
    results.push(await join());
  } else {
    const isFresh = new Set(fresh);
    if (!passes(await update(told.filter((node) => !isFresh.has(node))))) return outcome();
    results.push(...(await allEnded([play(), join()])));
  }
  // Every worker's own state has been checked, so a failure here is none of theirs.
  for (const controller of controllers) await joiner.settle(controller).catch(() => run.signal.throwIfAborted());
  return outcome();
}

/** The nodes that must be logged in to when others come or go. The rest follow the name server's list. */
function toldOfChanges(cluster: Cluster, nodes: Node[]): Node[] {
  const hosts = hostsAmong(cluster, nodes);
  if (nameServerOf(cluster.template, nodes)?.state === 'running')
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
  const counters = new PoolCounters(run, { verb: 'join', shortfall: 'did not join' }, nodes, workers);
  await joiner.join(workers, {
    joined: (node, warning) => counters.succeed(node, warning),
    failed: (node, error) => counters.fail(node, error),
  });
  const { failed } = counters;
  const failure = failed.size > 0 ? `on ${formatNodes([...failed])}` : null;
  return { ...nothing, counters: counters.finish(), done: workers.filter((node) => !failed.has(node)), failure };
}

async function onEach(
  run: Run,
  verb: string,
  nodes: Node[],
  work: (node: Node) => Promise<void>,
): Promise<SetupResult> {
  if (nodes.length === 0) return nothing;
  const goal = {
    name: `${verb} ${[...new Set(nodes.map(({ pool }) => pool))].join(', ')}`,
    shortfall: `nodes failed to ${verb}`,
    total: nodes.length,
    tolerated: 0,
    advice: adviceOnSetup(run.cluster),
  };
  const counter = new ProgressCounter(goal, run.record);
  let failure: string | null = null;
  await pLimit(updatesAtOnce).map(nodes, async (node) => {
    try {
      await work(node);
      counter.succeed();
    } catch (error) {
      if (run.signal.aborted) return;
      counter.fail(node, messageOf(error));
      failure ??= `on ${node.name}${error instanceof TaskFailure ? `, at "${error.task}"` : ''}`;
    }
    counter.flush();
  });
  run.signal.throwIfAborted();
  return { ...nothing, counters: [counter], failure };
}
