import { type AccessRule, Grants, type Plan, type Session } from '@muster/core';
import type { Bot } from '../bot.ts';
import { type Mask, maskOf } from './mask.ts';
import { rulesIn } from './person.ts';

// What a post may say of clusters, by who can read it. Slack is never asked who is in a channel: the rules alone decide.

/** A channel, or one person in a direct message. */
export type Readers = { channel: string } | { user: string; groups: string[] };

/** The cluster that a post is about. Its plan may have been pruned. */
export interface Subject {
  name: string;
  plan: Pick<Plan, 'cluster' | 'effects'> | null;
}

export interface Audience {
  /** If false, the post leaves out all that could tell which cluster it is about. */
  seesSubject: boolean;
  /** Hides the names of other clusters. */
  mask: Mask;
}

export function subjectOf(plan: NonNullable<Subject['plan']>): Subject {
  return { name: plan.cluster.name, plan };
}

/** `place` is where Slack is told to post: a channel's id, or a member's. */
export async function readersOf({ session, groups }: Bot, place: string): Promise<Readers> {
  if (!/^[UW]/.test(place)) return { channel: place };
  const named = [...new Set(session.config().slack.access.flatMap((rule) => rule.groups))];
  const holds = await Promise.all(named.map((group) => groups.holds(group, place)));
  return { user: place, groups: named.filter((_, index) => holds[index]) };
}

function isForAnyone({ users, groups }: AccessRule): boolean {
  return users.length + groups.length === 0;
}

/** `typedIn` is the channel in which the asker gave the command. */
export async function audienceOf(
  session: Session,
  readers: Readers,
  subjects: readonly Subject[],
  typedIn: string | null = null,
): Promise<Audience> {
  const { access, templateChannels } = session.config().slack;
  const audience = async (ofAll: AccessRule[], sees: (subject: Subject) => boolean): Promise<Audience> => {
    const grants = new Grants(ofAll);
    return {
      seesSubject: subjects.every(sees),
      mask: await maskOf(session.store, (name) => grants.knows(name), subjects),
    };
  };
  if ('user' in readers) {
    const { user, groups } = readers;
    const theirs = access.filter((rule) => rule.users.includes(user) || rule.groups.some((id) => groups.includes(id)));
    // Only someone who has acted on a cluster is written to about it, which they may have done under a channel's rule.
    const anywhere = new Grants([...theirs, ...access.filter(isForAnyone)]);
    return audience(theirs, ({ name }) => anywhere.knows(name));
  }
  const { channel } = readers;
  const here = rulesIn(session, channel).filter(({ can }) => can.length > 0);
  return audience(
    here.filter(isForAnyone),
    ({ name, plan }) =>
      channel === typedIn || channel === templateChannels.get(plan?.cluster.template.name ?? '') || allSee(here, name),
  );
}

/** Whether everyone whom these rules serve may see a cluster. A group counts as a whole, since its members change. */
function allSee(rules: readonly AccessRule[], cluster: string): boolean {
  const showing = rules.filter((rule) => new Grants([rule]).knows(cluster));
  if (showing.some(isForAnyone)) return true;
  const shownTo = new Set(showing.flatMap(({ users, groups }) => [...users, ...groups]));
  return rules.every((rule) => !isForAnyone(rule) && [...rule.users, ...rule.groups].every((id) => shownTo.has(id)));
}
