import { plural } from '../../../base/wording.ts';
import { type Run, updateRecord } from '../../../engine/runner/run.ts';
import type { Node } from '../../../model/node.ts';
import { affectsEveryNode, digestOfServers, isServer } from '../ansible/servers.ts';
import { usesBuiltIn } from '../join/eligibility.ts';
import { hostsAmong } from './own-nodes.ts';
import { runPlay, type SetupRequest, type SetupResult } from './playbook.ts';

/** Runs the playbook and leaves the record as it is. */
export async function runUnrecorded(run: Run, request: SetupRequest): Promise<SetupResult> {
  const result = await run.connect(request.nodes, async ({ reach }) => runPlay(run, await reach(), request));
  return summedUp(run, request, result);
}

/** Sets nodes up, or resumes them, and records which are done. */
export async function runRecorded(run: Run, asked: SetupRequest): Promise<SetupResult> {
  const { template, readiness: before } = run.cluster;
  const { occasion, nodes } = asked;
  const isBuiltIn = usesBuiltIn(template);
  const request = isBuiltIn ? withDependents(run, asked) : asked;
  const configured = new Set<string | null>(before?.configured);
  let servers = isBuiltIn ? before?.servers : undefined;
  const note = (failure: string | null, done: readonly Node[] = []): Promise<void> =>
    updateRecord(run, (record) => ({
      ...record,
      readiness: {
        configured: nodes.flatMap(({ id }) => (id !== null && configured.has(id) ? [id] : [])),
        failure,
        ...(servers !== undefined && { servers }),
      },
      ...(record.unmounted && { unmounted: record.unmounted.filter((id) => !done.some((node) => node.id === id)) }),
    }));

  if (occasion === 'setup') {
    // The next setup then repeats only what this one leaves undone.
    if (isBuiltIn) for (const { id } of request.fresh) configured.delete(id);
    await note('its setup did not finish');
  }
  const result = await run.connect(nodes, async ({ reach }) => {
    if (!isBuiltIn) return runPlay(run, await reach(), request);
    const { runBuiltIn } = await import('./built-in.ts');
    return runBuiltIn(run, await reach(), request, before === undefined);
  });

  const done = new Set(result.done);
  for (const node of request.fresh) {
    if (done.has(node) && occasion === 'setup') configured.add(node.id);
    else if (!done.has(node) && isBuiltIn) configured.delete(node.id);
  }
  if (isBuiltIn && nodes.every((node) => !isServer(template, node) || done.has(node)))
    servers = digestOfServers(template, nodes);
  const failure =
    result.failure && `its ${occasion === 'setup' || isBuiltIn ? 'setup' : 'resume.yml'} failed ${result.failure}`;
  if (occasion === 'setup') await note(failure, result.done);
  else await note(failure ?? before?.failure ?? null);
  return summedUp(run, asked, result);
}

/** When a server is new or has been off, every node that depends on it is set up again. */
function withDependents({ cluster }: Run, request: SetupRequest): SetupRequest {
  const { nodes, fresh } = request;
  if (
    !affectsEveryNode(
      cluster,
      nodes,
      fresh.map(({ pool }) => pool),
    )
  )
    return request;
  const due = new Set<string | null>([...(cluster.readiness?.configured ?? []), ...fresh.map(({ id }) => id)]);
  return {
    ...request,
    // With nothing new, nothing is refused: such a cluster must still be able to shrink.
    occasion: fresh.length === 0 ? 'resume' : request.occasion,
    fresh: hostsAmong(cluster, nodes).filter(({ id }) => due.has(id)),
  };
}

function summedUp({ epilogue }: Run, { occasion }: SetupRequest, result: SetupResult): SetupResult {
  const { changed, failure, done } = result;
  if (failure === null || done.length > 0)
    epilogue.set(occasion, `The setup ${changed > 0 ? `made ${plural(changed, 'change')}` : 'changed nothing'}.`);
  return result;
}
