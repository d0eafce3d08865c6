import { messageOf } from '../../../base/errors.ts';
import { addTo } from '../../../base/grouping.ts';
import { allEnded } from '../../../base/promises.ts';
import { plural } from '../../../base/wording.ts';
import { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { lostNodes, settledListing } from '../../../engine/runner/settled-listing.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { takesSetup } from '../../../model/link.ts';
import { formatNodes } from '../../../model/names.ts';
import { type Node, nodesOf, withTheirVolumes } from '../../../model/node.ts';
import type { ClusterSsh } from '../../../ssh/contract.ts';
import { VolumeClient } from '../../volumes/index.ts';
import type { Play } from '../ansible/contract.ts';

/** For how long a node may take to answer over SSH. */
export function bootTimeoutOf({ template }: Cluster): number {
  return template.setup?.waitMs ?? 900_000;
}

export async function ownNodes(run: Run): Promise<Node[]> {
  // A worker that a listing only briefly left out would be dropped from its scheduler, with its jobs.
  await lostNodes(
    run,
    run.cluster.template.pools.map(({ name }) => name),
  );
  const nodes = nodesOf(run.cluster, await settledListing(run)).filter(({ stray, id }) => !stray && id !== null);
  if (!run.cluster.hasVolumes && !run.cluster.template.pools.some(({ volumes }) => volumes)) return nodes;
  return withTheirVolumes(nodes, [...(await (await VolumeClient.open(run)).list()).values()]);
}

interface Result {
  counters: ProgressCounter[];
  /** The fresh nodes that the playbook succeeded on. */
  played: Node[];
  /** Completes "its setup failed". */
  failure: string | null;
}

export function runPlay(
  run: Run,
  occasion: Play['occasion'],
  nodes: Node[],
  fresh: Node[],
  moreArgs: string[] = [],
): Promise<Result> {
  const { signal, record, epilogue } = run;
  const { template } = run.cluster;
  const setup = { ...template.setup, extraArgs: [...(template.setup?.extraArgs ?? []), ...moreArgs] };
  const cluster = { ...run.cluster, template: { ...template, setup } };
  return run.connect(nodes, async (connections) => {
    const reach = await connections.reach();
    const { counters, silent } = await awaitNodes(run, reach, nodes, fresh);
    const unreached = silent.size > 0 ? `to reach ${formatNodes([...silent])}` : null;
    if (counters.some(({ failed, goal }) => failed > (goal.tolerated ?? 0)))
      return { counters, played: [], failure: unreached };

    const hosts = nodes.map((node): Node => (silent.has(node) ? { ...node, state: 'unknown' } : node));
    const running = hosts.filter(({ state, pool }) => state === 'running' && takesSetup(template, pool));
    const advice = `The nodes are running. Fix the cause, and run \`muster setup ${cluster.name}\`.`;
    const name = occasion === 'setup' ? 'set up' : 'resume';
    const counter = new ProgressCounter(
      { name, shortfall: `nodes failed to ${name}`, total: running.length, tolerated: 0, advice },
      record,
    );
    const played = fresh.filter((node) => !silent.has(node));
    const { play } = await import('../ansible/play.ts');
    const { changed, failures } = await play({
      occasion,
      cluster,
      nodes: hosts,
      fresh: played.map((node) => node.name),
      secretValues: run.secretValues,
      reach,
      signal,
      report: (event) => record({ type: 'stack', event }),
    });
    const byNode = new Map(failures.map((failure) => [failure.node, failure]));
    for (const node of running) {
      const failure = byNode.get(node.name);
      if (failure) counter.fail(node, `At "${failure.task}": ${failure.message}`);
      // One host's failure can end the play for all, so no other is counted as done.
      else if (failures.length === 0) counter.succeed();
    }
    counter.flush();
    const [first] = failures;
    if (first && counter.failed === 0) throw new Error(`${first.node} failed at "${first.task}": ${first.message}`);
    if (first) return { counters: [...counters, counter], played: [], failure: `on ${first.node}, at "${first.task}"` };
    epilogue.set(occasion, `Ansible ${changed > 0 ? `made ${plural(changed, 'change')}` : 'changed nothing'}.`);
    return { counters: [...counters, counter], played, failure: unreached };
  });
}

async function awaitNodes(
  { cluster, signal, record }: Run,
  reach: ClusterSsh,
  nodes: readonly Node[],
  fresh: readonly Node[],
): Promise<{ counters: ProgressCounter[]; silent: Set<Node> }> {
  const waitMs = bootTimeoutOf(cluster);
  const silent = new Set<Node>();
  const warnings = new Map<string, Node[]>();
  const pools = cluster.template.pools.filter(({ name }) => fresh.some(({ pool }) => pool === name));
  const counters = await allEnded(
    pools.map(async ({ name, required }) => {
      const awaited = fresh.filter(({ pool }) => pool === name);
      const present = nodes.filter(({ pool, state }) => pool === name && state === 'running').length;
      const goal = {
        name: `reach ${name}`,
        shortfall: `${name} nodes could not be reached`,
        total: awaited.length,
        tolerated: Math.max(0, present - (required ?? present)),
        advice: `The nodes are running. Fix the cause, and run \`muster setup ${cluster.name}\`.`,
      };
      const counter = new ProgressCounter(goal, record);
      await allEnded(
        awaited.map(async (node) => {
          try {
            const warning = await reach.awaitReady(node, { signal, waitMs });
            if (warning) addTo(warnings, warning, node);
            counter.succeed();
          } catch (error) {
            signal.throwIfAborted();
            silent.add(node);
            counter.fail(node, messageOf(error));
          }
          counter.flush();
        }),
      );
      return counter;
    }),
  );
  for (const [warning, concerned] of warnings)
    record({ type: 'warning', message: `${formatNodes(concerned)}: ${warning}` });
  return { counters, silent };
}
