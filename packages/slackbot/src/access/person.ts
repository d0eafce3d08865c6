import { commands, MusterError, type Permission, type Session } from '@muster/core';
import type { Bot } from '../bot.ts';
import { actorOf, type Person } from '../requests/request.ts';
import { Grants } from './grants.ts';

/** What the rules, as they are now, grant to someone where they are. */
export async function grantsOf({ session, groups }: Bot, { user, channel }: Person): Promise<Grants> {
  const here = session
    .config()
    .slack.access.filter(({ channels }) => channels.length === 0 || channels.includes(channel ?? ''));
  const holding = await Promise.all(
    here.map(async (rule) => {
      if (rule.users.includes(user) || rule.users.length + rule.groups.length === 0) return true;
      return (await Promise.all(rule.groups.map((group) => groups.holds(group, user)))).includes(true);
    }),
  );
  return new Grants(here.filter((_, index) => holding[index]));
}

/** The core as someone may see it. `viewing` hides the clusters that they may change but not view. */
export function sessionOf({ session }: Bot, person: Person, grants: Grants, viewing: boolean): Session {
  return {
    ...session,
    actor: actorOf(person),
    sees: (cluster) => (viewing ? grants.allows('view', cluster) : grants.knows(cluster)),
    seesTemplate: (template) => grants.knowsTemplate(template),
  };
}

/** The permission behind a plan's or an operation's command line. */
export function permissionFor(line: string): Permission {
  const permission = commands.find(({ name }) => line.startsWith(`${name} `))?.permission;
  if (!permission || permission === 'inherited')
    throw new MusterError('refused', `\`${line}\` cannot be handled from Slack.`);
  return permission;
}
