import { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { formatNodes } from '../../../model/names.ts';
import type { Node } from '../../../model/node.ts';
import type { ClusterSsh } from '../../../ssh/contract.ts';
import type { Play } from '../ansible/contract.ts';
import { sharedMountsOf } from '../ansible/filesystems.ts';
import { adviceOnSetup, awaitNodes } from './await-nodes.ts';
import { hostsAmong } from './own-nodes.ts';

export interface SetupRequest {
  occasion: Play['occasion'];
  /** All of the cluster's own. */
  nodes: Node[];
  fresh: Node[];
  /** For `ansible-playbook`, after the template's own. */
  moreArgs?: string[];
}

export interface SetupResult {
  counters: ProgressCounter[];
  /** The fresh nodes that it succeeded on. */
  done: Node[];
  changed: number;
  /** Completes "its setup failed". */
  failure: string | null;
}

export const nothing: SetupResult = { counters: [], done: [], changed: 0, failure: null };

/** Waits for the fresh nodes, and runs the playbook on all that run, or on those that `only` names. */
export async function runPlay(
  run: Run,
  reach: ClusterSsh,
  { occasion, nodes, fresh, moreArgs = [] }: SetupRequest,
  only?: ReadonlySet<string>,
): Promise<SetupResult> {
  const { signal, record } = run;
  const { template } = run.cluster;
  const setup = { ...template.setup, extraArgs: [...(template.setup?.extraArgs ?? []), ...moreArgs] };
  const cluster = { ...run.cluster, template: { ...template, setup } };
  const { counters, silent } = await awaitNodes(run, reach, nodes, fresh);
  const unreached = silent.size > 0 ? `to reach ${formatNodes([...silent])}` : null;
  if (counters.some(({ failed, goal }) => failed > (goal.tolerated ?? 0)))
    return { counters, done: [], changed: 0, failure: unreached };

  const hosts = nodes.map((node): Node => (silent.has(node) ? { ...node, state: 'unknown' } : node));
  const running = hostsAmong(cluster, hosts).filter(({ name }) => only?.has(name) ?? true);
  const name = occasion === 'setup' ? 'set up' : 'resume';
  const advice = adviceOnSetup(cluster);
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
    only,
    secretValues: run.secretValues,
    mounts: played.length > 0 && template.filesystems ? await sharedMountsOf(run) : undefined,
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
  const failure = first ? `on ${first.node}, at "${first.task}"` : unreached;
  return { counters: [...counters, counter], done: first ? [] : played, changed, failure };
}
