import { unlessAborted } from '../../../base/promises.ts';
import { type Run, updateRecord } from '../../../engine/runner/run.ts';
import { nodeName, placeOf } from '../../../model/names.ts';
import { type Node, nodesOf } from '../../../model/node.ts';
import type { Plan, Step } from '../../../model/plan.ts';
import { sharedMountsOf } from '../ansible/filesystems.ts';
import { digestOfServers, isServer } from '../ansible/servers.ts';
import { joinsByScript, runsScripts } from './eligibility.ts';

const lookMs = 2000;

const joinedIn = new WeakMap<Run, Set<string | null>>();

/** The ids of the workers that joined while the cloud was still starting others. */
export function joinedEarly(run: Run): ReadonlySet<string | null> {
  return joinedIn.get(run) ?? new Set();
}

/**
 * Joins the workers that run while their stage still waits for the cloud to start others. It reports no failure: the
 * setup that follows takes every worker that is left, and says what is wrong.
 */
export async function joinEarly(run: Run, plan: Plan, stage: readonly Step[], ended: AbortSignal): Promise<void> {
  const { template, readiness } = run.cluster;
  if (!runsScripts(template) || readiness?.servers === undefined) return;
  const later = plan.stages.slice(plan.stages.findIndex((other) => other === stage) + 1).flat();
  const isResuming = later.some((step) => step.kind === 'wake' && step.resume.length > 0);
  const isSetUp = later.some((step) => step.kind === 'setup');
  if (later.some((step) => step.kind === 'setup' && step.all) || (!isResuming && !isSetUp)) return;
  const starting = new Set(stage.flatMap(placesStartedBy));
  if (starting.size < 2) return;

  const joined = joinedIn.get(run) ?? new Set();
  joinedIn.set(run, joined);
  const stop = AbortSignal.any([ended, run.signal]);
  const tried = new Set<string | null>();
  /** Waits until a worker runs that has not been tried. */
  const nextNodes = async (signal: AbortSignal): Promise<Node[]> => {
    for (;;) {
      await run.clock.sleep(lookMs, signal);
      const listing = await unlessAborted(run.poller.current(), signal);
      const nodes = nodesOf(run.cluster, listing).filter(({ stray, id }) => !stray && id !== null);
      if (isWhole(run, nodes, starting, tried) && dueOf(run, nodes, starting).some(({ id }) => !tried.has(id)))
        return nodes;
    }
  };

  let next = nextNodes(stop);
  try {
    for (;;) {
      const nodes = await next;
      const workers = dueOf(run, nodes, starting).filter(({ id }) => !joined.has(id));
      for (const { id } of workers) tried.add(id);
      // The routes are fixed for a round, so a worker that starts later begins the next.
      const outdated = new AbortController();
      next = nextNodes(stop).finally(() => outdated.abort());
      next.catch(() => undefined);
      const ids = await joinRound(run, nodes, workers, { isResuming: !isSetUp, waiting: outdated.signal });
      for (const id of ids) joined.add(id);
      if (ids.length > 0) await noteConfigured(run, ids);
    }
  } catch {
    // The stage has ended, or a server or the cloud has failed.
    await next.catch(() => undefined);
  }
}

function placesStartedBy(step: Step): string[] {
  if (step.kind === 'launch') return step.numbers.map((number) => nodeName(step.pool, number));
  return step.kind === 'power' && step.action === 'on' ? step.nodes.map(placeOf) : [];
}

/** Volumes are attached in a later stage. */
function dueOf({ cluster: { template, away = [] } }: Run, nodes: Node[], starting: ReadonlySet<string>): Node[] {
  const pools = new Set(
    template.pools.flatMap(({ name, volumes }) => (joinsByScript(template, name) && !volumes ? name : [])),
  );
  const waiting = new Set(away.map(({ node }) => placeOf(node)));
  return nodes.filter(
    (node) =>
      node.state === 'running' && pools.has(node.pool) && starting.has(placeOf(node)) && !waiting.has(placeOf(node)),
  );
}

/** Whether the servers are ready, and the listing lacks no node. Slurm would drop one that it lacked, with its jobs. */
function isWhole(
  { cluster: { template, readiness, wanted } }: Run,
  nodes: Node[],
  starting: ReadonlySet<string>,
  tried: ReadonlySet<string | null>,
): boolean {
  const [places, ids] = [new Set(nodes.map(placeOf)), new Set(nodes.map(({ id }) => id))];
  const configured = new Set<string | null>(readiness?.configured);
  return (
    readiness?.servers === digestOfServers(template, nodes) &&
    nodes
      .filter((node) => isServer(template, node))
      .every((node) => node.state === 'running' && configured.has(node.id) && !starting.has(placeOf(node))) &&
    wanted.every((node) => places.has(placeOf(node)) || node.off === true || starting.has(placeOf(node))) &&
    [...configured, ...tried].every((id) => ids.has(id))
  );
}

async function joinRound(
  run: Run,
  nodes: Node[],
  workers: Node[],
  options: { isResuming: boolean; waiting: AbortSignal },
): Promise<string[]> {
  const { Joiner } = await import('./joiner.ts');
  const mounts = await sharedMountsOf(run);
  const ids: string[] = [];
  await run.connect(nodes, async (connections) => {
    const joiner = new Joiner(run, await connections.reach(), nodes, { ...options, mayLinger: false, mounts });
    for (const server of nodes.filter((node) => isServer(run.cluster.template, node))) await joiner.update(server);
    await joiner.join(workers, {
      joined({ id, name }, warning) {
        if (id !== null) ids.push(id);
        if (warning) run.record({ type: 'warning', message: `${name}: ${warning}` });
      },
      failed: () => undefined,
    });
  });
  return ids;
}

function noteConfigured(run: Run, ids: string[]): Promise<void> {
  return updateRecord(run, (record) => {
    const { readiness } = record;
    if (!readiness) return record;
    return { ...record, readiness: { ...readiness, configured: [...new Set([...readiness.configured, ...ids])] } };
  });
}
