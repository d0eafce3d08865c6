import { MusterError } from '../../model/errors.ts';
import { formatTarget, isMeant } from '../../model/target.ts';
import { planRm } from '../../plan/rm.ts';
import type { Session } from '../../session.ts';
import { surveyClusters } from '../../watch/survey.ts';
import type { Handler } from '../command.ts';
import { findCluster, findTargets, noSuchCluster } from '../lookup.ts';
import { noPlans } from '../no-plans.ts';
import { proposeWithCare } from '../propose.ts';
import { careOf } from '../ready.ts';

export const rm: Handler = async (session, { args, switches }) => {
  const { words, gone } = await qualified(session, args);
  const notes = gone.map((word) => `No cluster has a node ${word}, so it is gone already.`);
  if (words.length === 0) return noPlans(notes.join('\n'));
  const proposals = findTargets(session, words).map(({ cluster: { name }, targets }) =>
    proposeWithCare(
      session,
      findCluster(session, name),
      `rm ${targets.map(formatTarget).join(' ')}`,
      careOf(switches, false),
      (facts) => planRm(facts, targets),
    ),
  );
  return { kind: 'proposals', proposals: await Promise.all(proposals), warnings: notes };
};

/** Finds the cluster of each node that is given without one. */
async function qualified(session: Session, args: readonly string[]): Promise<{ words: string[]; gone: string[] }> {
  const isBare = (word: string): boolean =>
    word.startsWith('/') || (!word.includes('/') && !(session.sees(word) && session.store.clusters.get(word)));
  if (!args.some(isBare)) return { words: [...args], gone: [] };

  const clouds = await surveyClusters(session);
  // A cloud that was not heard from may have the node, or a second one.
  const [fault] = clouds.flatMap(({ faults }) => faults);
  if (fault) throw new MusterError(fault.kind, `${fault.message}\nName the node's cluster too, as in CLUSTER/NODE.`);
  const all = clouds.flatMap(({ clusters }) =>
    clusters.flatMap(({ kind, name, nodes }) =>
      kind === 'cluster' ? nodes.map((node) => ({ cluster: name, node })) : [],
    ),
  );
  const gone: string[] = [];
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
    // Shaped like no node's name, id or address, it is more likely a cluster's name mistyped.
    if (!/^[\d.]+$|\d{3}$|-[\da-f]{6,}$/i.test(word)) throw noSuchCluster(session, word);
    gone.push(word);
    return [];
  });
  return { words, gone };
}
