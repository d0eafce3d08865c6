import type { Planning } from '../../../engine/plan/extend.ts';
import { reachesSchedulers } from '../../../engine/scheduler-queries.ts';
import type { Session } from '../../../engine/session.ts';
import { wantedIn } from '../../../model/cluster.ts';
import { type Draft, hasStep } from '../../../model/plan.ts';
import { hasSoftware, needsSetup } from '../../../model/template.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { poolsToDrain } from '../../drain/index.ts';
import { checkSetup, hasResume, notesOnGroups } from '../ansible/check.ts';
import { notesOnUnreadVars } from '../ansible/unread-vars.ts';
import { requireFirewalls, withFirewallsDue } from './firewall.ts';
import { runsAnsible, withReturn, withSetup, withWaking } from './setup.ts';
import { withMountsDue, withUnmounting } from './unmount.ts';

/** Ends a plan with a setup, or with putting nodes back to work. */
export async function withSoftwareSteps(planned: Draft, { session, facts, options, first }: Planning): Promise<Draft> {
  const { template, cloud } = first.cluster;
  const takesTemplate = hasStep(first, 'prepare') || hasStep(first, 'update');
  let draft = takesTemplate ? { ...planned, notes: [...planned.notes, ...notesOnUnreadVars(template)] } : planned;

  // A simulated node's address may be somebody's real one.
  if (definitionOf(cloud.provider).simulated) {
    const skipsDrain = poolsToDrain(first).length > 0 && !reachesSchedulers(session, first.cluster);
    const setsUp = options.setup && withSetup(first, facts, false) !== first;
    const found = setsUp ? await notesOfChecks(session, first) : await notesOnSkippedSetup(first, options.setup);
    const notes = [
      ...draft.notes,
      // Only at `up` and at an update, so that each `scale` does not repeat them.
      ...(takesTemplate ? found : []),
      ...(skipsDrain || setsUp ? ['Simulated nodes are neither set up nor drained.'] : []),
    ];
    // It plays a setup that mounts every volume.
    if (options.setup && draft.cluster.unmounted) draft = { ...draft, cluster: { ...draft.cluster, unmounted: [] } };
    return withReturn({ ...(options.finishing ? withWaking(draft, facts, false) : draft), notes });
  }

  requireFirewalls(draft, options.setup);
  draft = withMountsDue(draft, facts);
  draft = options.setup
    ? withSetup(
        withUnmounting(draft, facts, options.makesFilesystems === true),
        facts,
        options.finishing && draft.scope.pools.length > 0,
      )
    : (withFirewallsDue(draft, facts) ?? draft);
  if (options.finishing) {
    const resumes = options.setup && needsSetup(template) && hasResume(template);
    draft = withWaking(draft, facts, resumes);
  }
  draft = { ...draft, notes: [...draft.notes, ...(await notesOnSkippedSetup(draft, options.setup))] };
  return withChecks(session, withReturn(draft));
}

async function notesOnSkippedSetup(draft: Draft, setsUp: boolean): Promise<string[]> {
  const { template } = draft.cluster;
  return !setsUp && hasSoftware(template) && hasStep(draft, 'launch') ? notesOnGroups(template) : [];
}

/** Finds what would keep Ansible from running, before any machine is paid for. */
export async function withChecks(session: Session, draft: Draft): Promise<Draft> {
  return runsAnsible(draft) ? { ...draft, notes: [...draft.notes, ...(await notesOfChecks(session, draft))] } : draft;
}

function notesOfChecks(session: Session, draft: Draft): Promise<string[]> {
  const { template, cloud } = draft.cluster;
  // A count on the command line can add a master, or take the only one away.
  const pools = template.pools.map((pool) => ({ ...pool, count: wantedIn(draft.cluster, pool.name) }));
  return checkSetup({ ...template, pools }, definitionOf(cloud.provider), session.config().secrets);
}
