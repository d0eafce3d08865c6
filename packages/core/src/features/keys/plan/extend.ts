import { MusterError } from '../../../base/errors.ts';
import { wouldBeRefused } from '../../../cloud/findings.ts';
import type { Planning } from '../../../engine/plan/extend.ts';
import { withoutAlready } from '../../../engine/plan/result.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { fingerprintOf, keysBeyond, launchKeyOf, loginKeysOf } from '../../../model/login-keys.ts';
import { formatNodes } from '../../../model/names.ts';
import { isOffWithoutMachine, type Node, nodesOf } from '../../../model/node.ts';
import { type Change, type Draft, hasStep } from '../../../model/plan.ts';
import { isPolicyActor } from '../../../model/policy.ts';
import { gatewayOf, needsSetup } from '../../../model/template.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { bootTimeoutOf } from '../../setup/index.ts';
import { among, withStale } from '../stale.ts';
import { describeFirstKeys, keyEditsOf, noteStillGiven, requireKeysListed, revokedAfter } from './edits.ts';
import { launchedBy, needingKeysAfterSetup, runsWindows } from './new-machines.ts';
import { noteLeftOut, noteLockouts } from './notes.ts';
import { ownKeyOf } from './own-key.ts';
import { poweredOnBy, withSyncSteps } from './stages.ts';

/** Applies an edit of `login.public_keys`, and updates the keys of the nodes that a plan brings into use. */
export async function withKeySteps(planned: Draft, planning: Planning): Promise<Draft> {
  const { session, facts } = planning;
  requireKeysListed(facts.cluster, planned.cluster);
  if (!planned.cluster.template.login?.publicKeys || planned.destroys) return planned;

  const edits = keyEditsOf(facts.cluster, planned.cluster);
  const isEdited = edits.added.length + edits.revoked.length > 0;
  const nodes = nodesThatStay(planned, planning);
  const edited = withKeysRecorded(planned, planning);
  const isStale = among(edited.staleKeys?.flatMap((entry) => entry.nodes) ?? []);
  const stale = nodes.filter((node) => node.id !== null && isStale(node));
  const visited = stale.filter(isVisitedBy(planned, planning, isEdited));
  const fresh = needingKeysAfterSetup(planned, nodes, isStale);
  const cluster = withStale(edited, fresh, []);

  const ownKey = ownKeyOf(session, cluster);
  const isUnlisted = ownKey !== null && keysBeyond([ownKey], loginKeysOf(cluster)).length > 0;
  const losesAccess = ownKey !== null && keysBeyond([ownKey], edits.revoked).length === 0;
  const isNew = facts.cluster.lastOperation === null && !facts.cluster.adoptedFrom;
  const usesKeys = isEdited || visited.length > 0 || hasStep(planned, 'launch') || hasStep(planned, 'setup');
  const notes = [
    ...planned.notes,
    ...noteStillGiven(cluster, edits),
    ...(losesAccess ? ['This revokes your own key, so you will not be able to log in afterwards.'] : []),
    ...(isUnlisted && !losesAccess && usesKeys ? [noteUnlisted(planned, ownKey, isNew && planning.options.setup)] : []),
    ...(ownKey === null ? [] : noteLockouts(cluster, visited, ownKey)),
    ...(isEdited
      ? noteLeftOut(
          cluster,
          stale.filter((node) => !visited.includes(node)),
        )
      : []),
    ...(isEdited || isNew ? noteWindows(cluster) : []),
  ];
  const described = isNew ? describeFirstKeys(cluster) : [];
  const draft = { ...planned, cluster, notes, changes: [...planned.changes, ...described] };
  if (!isEdited && visited.length + fresh.length === 0) return draft;

  const subjects = [...new Map([...visited, ...fresh].map((node) => [`${node.pool} ${node.number}`, node])).values()];
  const change: Change = { effect: 'change', subject: 'keys', text: `update the keys on ${formatNodes(subjects)}` };
  return {
    ...draft,
    // A setup needs the actor's key, so one that is revoked goes last.
    stages: isUnlisted ? withSyncSteps(draft, [], [...visited, ...fresh]) : withSyncSteps(draft, visited, fresh),
    changes: [...draft.changes, ...(subjects.length > 0 ? [change] : [])],
    result: withoutAlready(draft.result),
    allowanceMs: (draft.allowanceMs ?? 0) + bootTimeoutOf(cluster),
  };
}

/** The record with its launch key, and after an edit with every machine as stale. It is written before any is changed. */
function withKeysRecorded({ cluster }: Draft, { facts }: Planning): Cluster {
  const before = facts.cluster;
  const launching = { ...cluster, publicKey: launchKeyOf(cluster.template) ?? null };
  const edits = keyEditsOf(before, cluster);
  if (edits.added.length + edits.revoked.length === 0) return launching;
  // A node that seems missing may have a machine that the cloud has yet to list.
  const nodes = nodesOf(before, facts.inventory.machines).filter(
    (node) => !isOffWithoutMachine(node) && !runsWindows(before, node.pool),
  );
  const holds = loginKeysOf(before).map(fingerprintOf);
  return withStale({ ...launching, revokedKeys: revokedAfter(before, edits) }, nodes, holds);
}

function nodesThatStay({ cluster, stages }: Draft, { facts }: Planning): Node[] {
  const removed = new Set(
    stages.flat().flatMap((step) => (step.kind === 'remove' ? step.nodes.flatMap(({ id }) => id ?? []) : [])),
  );
  return nodesOf(cluster, facts.inventory.machines).filter(
    ({ id, state }) => state !== 'deleting' && !removed.has(id ?? ''),
  );
}

/** A policy sees only to the nodes that it starts, so that one unreachable node does not fail its every change. */
function isVisitedBy(draft: Draft, { session, options }: Planning, isEdited: boolean): (node: Node) => boolean {
  const isStarted = among([...poweredOnBy(draft), ...launchedBy(draft)]);
  const [pools, names] = [new Set(draft.scope.pools), new Set(draft.scope.nodes)];
  const catchesUp = options.finishing && !isPolicyActor(session.actor);
  return (node) =>
    isStarted(node) ||
    (['running', 'pending'].includes(node.state) &&
      (isEdited || (catchesUp && (pools.has(node.pool) || names.has(node.name)))));
}

/** Refuses a new cluster whose machines would be paid for while Muster could not log in. */
function noteUnlisted(draft: Draft, ownKey: string, setsUpNew: boolean): string {
  const { name, cloud, template } = draft.cluster;
  const cause = `Your own key, ${fingerprintOf(ownKey)}, is not in login.public_keys`;
  const logsIn = needsSetup(template) || gatewayOf(template) !== undefined;
  if (!setsUpNew || !logsIn)
    return `${cause}, so the nodes will refuse it${hasStep(draft, 'setup') ? ', and their setup will fail' : ''}.`;
  const refusal = `${name}: ${cause}, so Muster could not log in to set the nodes up. Add it to the list, or set login.key to a key that is listed.`;
  if (definitionOf(cloud.provider).simulated) return wouldBeRefused(refusal);
  throw new MusterError('config', refusal);
}

function noteWindows(cluster: Cluster): string[] {
  const pools = cluster.template.pools.flatMap(({ name }) => (runsWindows(cluster, name) ? name : []));
  return pools.length > 0 ? [`Muster neither adds nor revokes keys on Windows, which ${pools.join(', ')} run.`] : [];
}
