import { MusterError } from '../../../base/errors.ts';
import { asyncFilter } from '../../../base/promises.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { findCluster, findTargets, noSuchCluster } from '../../../engine/commands/lookup.ts';
import { findApplied, removesNode } from '../../../engine/commands/removed.ts';
import { noPlans } from '../../../engine/commands/results.ts';
import { type PlanOptions, planOptionsOf } from '../../../engine/plan/extend.ts';
import { proposeExtended } from '../../../engine/plan/propose.ts';
import type { CommandSession } from '../../../engine/session.ts';
import type { Proposal } from '../../../engine/start.ts';
import { surveyClusters } from '../../../engine/watch/survey.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { formatTarget, isMeant, type Target } from '../../../model/target.ts';
import { planRm } from '../plan/rm.ts';
import { isElsewhere, listEverywhere, type OwnedMachine, meantBy } from './rm-elsewhere.ts';

export const rm: Handler = async (session, { args, switches }) => {
  const { words, unmatched } = await qualified(session, args);
  const everywhere = unmatched.length > 0 ? await listEverywhere(session) : [];
  const notes = await Promise.all(
    unmatched.map(async (word) => `${await requireGone(session, word, everywhere)}/${word} is gone already.`),
  );
  if (words.length === 0) return noPlans(notes.join('\n'));
  const options = planOptionsOf(switches, false);
  const proposals = findTargets(session, words).map(({ cluster, targets }) =>
    proposeRemoval(session, findCluster(session, cluster.name), targets, options).catch(async (error: unknown) => {
      const isOfWord = error instanceof MusterError && error.kind === 'usage';
      throw (isOfWord && (await underWrongCluster(session, cluster.id, targets))) || error;
    }),
  );
  return { kind: 'proposals', proposals: await Promise.all(proposals), warnings: notes };
};

/** Searching earlier operations is slow, so it is done only for the words that the planner could not place. */
async function proposeRemoval(
  session: CommandSession,
  cluster: Cluster,
  targets: readonly Target[],
  options: PlanOptions,
): Promise<Proposal> {
  const named = targets.flatMap(({ name, numbers }) => (name === null || numbers ? [] : name));
  const command = `rm ${targets.map(formatTarget).join(' ')}`;
  const propose = (wasRemoved: (word: string) => boolean): Promise<Proposal> =>
    proposeExtended(session, cluster, command, options, (facts) => ({ ...planRm(facts, targets, wasRemoved), named }));
  const unplaced = new Set<string>();
  try {
    return await propose((word) => {
      unplaced.add(word);
      return false;
    });
  } catch (error) {
    const removed = await asyncFilter(
      [...unplaced],
      async (word) =>
        !!(await findApplied(session, (plan) => plan.cluster.id === cluster.id && removesNode(plan, word))),
    );
    if (removed.length === 0) throw error;
    return propose((word) => removed.includes(word));
  }
}

/** Returns the name of the cluster that had the node. */
async function requireGone(
  session: CommandSession,
  word: string,
  everywhere: readonly OwnedMachine[],
): Promise<string> {
  const meant = meantBy(word, everywhere);
  const alive = meant.find(({ machine }) => machine.state !== 'gone');
  if (alive) throw isElsewhere(word, alive);
  const owner = meant[0]?.owner.name ?? (await findApplied(session, (plan) => removesNode(plan, word)))?.cluster.name;
  if (owner !== undefined) return owner;
  // Shaped like no node's name, id or address, it is more likely a cluster's name mistyped.
  if (!/^[\d.]+$|\d{3}$|-[\da-f]{6,}$/i.test(word)) throw noSuchCluster(session, word);
  throw new MusterError(
    'usage',
    `Nothing was removed: ${word} is not a node that \`muster ls\` shows, nor one that was removed through this store. ` +
      "It may be a machine that Muster did not start, or be in another region or account. Look for it in the cloud's console.",
  );
}

/** Only explains a refusal, so a listing that fails leaves that as it was. */
async function underWrongCluster(
  session: CommandSession,
  id: string,
  targets: readonly Target[],
): Promise<Error | null> {
  const words = targets.flatMap(({ name }) => (name !== null && /^\d+$|-/.test(name) ? [name] : []));
  const everywhere = words.length > 0 ? await listEverywhere(session).catch(() => []) : [];
  for (const word of words) {
    const meant = meantBy(word, everywhere).filter(({ machine }) => machine.state !== 'gone');
    if (meant[0] && meant.every(({ machine }) => machine.clusterId !== id)) return isElsewhere(word, meant[0]);
  }
  return null;
}

/** Finds the cluster of each node that is given without one. */
async function qualified(
  session: CommandSession,
  args: readonly string[],
): Promise<{ words: string[]; unmatched: string[] }> {
  const isBare = (word: string): boolean =>
    word.startsWith('/') || (!word.includes('/') && !(session.sees(word) && session.snapshot.clusters.get(word)));
  if (!args.some(isBare)) return { words: [...args], unmatched: [] };

  const clouds = await surveyClusters(session);
  // A cloud that was not heard from may have the node, or a second one.
  const [fault] = clouds.flatMap(({ faults }) => faults);
  if (fault) throw new MusterError(fault.kind, `${fault.message}\nName the node's cluster too, as in CLUSTER/NODE.`);
  const all = clouds.flatMap(({ clusters }) =>
    clusters.flatMap(({ kind, name, nodes }) =>
      kind === 'cluster' ? nodes.map((node) => ({ cluster: name, node })) : [],
    ),
  );
  const unmatched: string[] = [];
  const words = args.flatMap((word) => {
    if (!isBare(word)) return [word];
    const [found, ...more] = all.filter(({ node }) => isMeant(node, word));
    if (found && more.length > 0) {
      const lines = [found, ...more].map(
        ({ cluster, node }) => `  ${cluster}/${node.name}  ${node.id ?? 'missing'}  ${node.privateIp ?? ''}`,
      );
      throw new MusterError('usage', [`${word} could mean ${lines.length} nodes. Choose one:`, ...lines].join('\n'));
    }
    if (found) return [`${found.cluster}/${word.split('/').at(-1)}`];
    unmatched.push(word);
    return [];
  });
  return { words, unmatched };
}
