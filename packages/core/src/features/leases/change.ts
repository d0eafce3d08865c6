import { messageOf } from '../../base/errors.ts';
import type { RunResult } from '../../engine/runner/run-result.ts';
import type { Session } from '../../engine/session.ts';
import type { StampedEntry } from '../../model/journal.ts';
import { fates, formatEnd, hasEnded } from '../../model/lease.ts';
import { type Plan, startsNodes } from '../../model/plan.ts';
import type { Store } from '../../store/store.ts';
import { withLeasesLock } from './start.ts';

// A plan changes the lease when it succeeds. Only machines that would otherwise start with no lease to cover them get
// theirs beforehand, since a runner may be killed. That is taken back if the plan fails with none started.

type Pending = NonNullable<Plan['pendingLease']>;

function isTakenFirst(plan: Plan, { at, before }: Pending): boolean {
  return plan.lease?.kind === 'set' && startsNodes(plan) && (before === null || hasEnded(before, at));
}

/** An extension that was made since the plan began still counts. */
async function write(
  store: Store,
  { cluster: { id }, lease: change }: Plan,
  { at, owner, before }: Pending,
): Promise<void> {
  const present = await store.leases.get(id);
  const addedMs = before && present ? Math.max(0, present.endsAt - Math.max(before.endsAt, at)) : 0;
  if (change?.kind === 'set')
    await store.leases.put(id, { takenAt: at, endsAt: at + change.forMs + addedMs, ending: change.ending, owner });
  else if (addedMs === 0) await store.leases.delete(id);
}

/** As an operation begins, under the lock of the leases. Returns the plan to store. */
export async function beginLeaseChange({ store, clock, actor }: Session, plan: Plan): Promise<Plan> {
  const { cluster, lease, stages, result } = plan;
  if (!lease) return plan;
  const pending = { at: clock.now(), owner: actor, before: await store.leases.get(cluster.id) };
  if (stages.length === 0 || isTakenFirst(plan, pending)) await write(store, plan, pending);
  if (stages.length > 0) return { ...plan, pendingLease: pending };
  const sentence =
    lease.kind === 'set'
      ? `It will be ${fates[lease.ending]} ${formatEnd(pending.at + lease.forMs, pending.at)}.`
      : 'It has no lease now.';
  return { ...plan, result: `${result} ${sentence}` };
}

/** For a plan that has started nothing. A lease that has been extended since stays. */
export async function undoLeaseChange(store: Store, plan: Plan): Promise<void> {
  const { cluster, lease, pendingLease: pending } = plan;
  if (!pending || lease?.kind !== 'set' || !isTakenFirst(plan, pending)) return;
  await withLeasesLock(store, async () => {
    if ((await store.leases.get(cluster.id))?.endsAt !== pending.at + lease.forMs) return;
    if (pending.before) await store.leases.put(cluster.id, pending.before);
    else await store.leases.delete(cluster.id);
  });
}

/** Before an operation's last line, so that no tick sees it over while the lease is still the old one. */
export async function endLeaseChange(store: Store, id: string, runResult: RunResult): Promise<RunResult> {
  const succeeded = runResult.state === 'succeeded';
  const adding = (sentence: string): RunResult => ({ ...runResult, message: `${runResult.message}\n${sentence}` });
  try {
    const plan = await store.plans.get(id);
    const pending = plan?.pendingLease;
    if (!plan || !pending) return runResult;
    const { name } = plan.cluster;
    if (isTakenFirst(plan, pending)) {
      if (succeeded) return runResult;
      // A new cluster had no lease to keep, and its network may be billed.
      if (plan.facts === null || mayHaveStarted(await store.entriesOf(id)))
        return adding('Its lease applies to the nodes that have started.');
      await undoLeaseChange(store, plan);
    } else if (succeeded) {
      await withLeasesLock(store, async () => write(store, plan, pending));
      return runResult;
    }
    return adding(
      hasEnded(pending.before, pending.at)
        ? `Its lease is unchanged, and has ended. To keep the next \`muster tick\` from enforcing it, run \`muster extend ${name} TIME\`.`
        : 'Its lease is unchanged.',
    );
  } catch (error) {
    const sentence = `Its lease may not be as planned. ${messageOf(error)}`;
    return { ...adding(sentence), state: succeeded ? 'partial' : runResult.state };
  }
}

function mayHaveStarted(entries: readonly StampedEntry[]): boolean {
  const unanswered = new Set<string>();
  for (const entry of entries) {
    if (entry.type === 'intent' && ['launch', 'on'].includes(entry.call.action)) unanswered.add(entry.token);
    if (entry.type === 'outcome' && unanswered.delete(entry.token) && entry.accepted.length + entry.unknown > 0)
      return true;
  }
  return unanswered.size > 0;
}
