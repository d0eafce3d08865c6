import { MusterError } from '../../base/errors.ts';
import type { CommandSession } from '../../engine/session.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Use } from '../../model/stack.ts';

/** The stacks that take outputs of this stack or cluster. */
export function usersOf({ snapshot }: CommandSession, { id }: Use): Cluster[] {
  return snapshot.clusters.intact().filter(({ stack }) => stack?.uses.some((use) => use.id === id));
}

export function requireNoUsers(session: CommandSession, used: Cluster): void {
  const users = usersOf(session, used).map(({ name }) => (session.sees(name) ? name : 'a stack that you cannot see'));
  if (users.length === 0) return;
  throw new MusterError(
    'refused',
    `${used.name} is still used by ${[...new Set(users)].join(', ')}. ` +
      `Remove ${users.length === 1 ? 'that' : 'those'} first with \`muster stack destroy\`, or deploy ${users.length === 1 ? 'it' : 'them'} again without *${used.name}.`,
  );
}

/** Two stacks that used each other could never be destroyed. */
export function requireNoCycle(session: CommandSession, stack: Use, uses: readonly Use[]): void {
  const above = new Map([[stack.id, stack]]);
  for (const member of above.values()) for (const user of usersOf(session, member)) above.set(user.id, user);
  const loop = uses.find(({ id }) => above.has(id));
  if (!loop) return;
  const cause = loop.id === stack.id ? 'its own outputs' : `outputs of ${loop.name}, which depends on it`;
  throw new MusterError('usage', `${stack.name} cannot take ${cause}. Give the value itself.`);
}
