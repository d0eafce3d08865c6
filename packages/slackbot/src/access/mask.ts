import { type Cluster, type Line, type Session, type Snapshot } from '@muster/core';
import escapeStringRegexp from 'escape-string-regexp';
import type { Subject } from './audience.ts';

type Store = Session['store'];

export type Mask = (text: string) => string;

export const hidden = '(hidden)';

/**
 * Replaces the name of each cluster, past or present, that is neither seen nor a subject. A plan, a journal and a cloud's
 * errors are worded once, for whoever asked, so this works on their text.
 */
export async function maskOf(
  store: Store,
  sees: (cluster: string) => boolean,
  subjects: readonly Subject[],
): Promise<Mask> {
  const clusters = await store.clusters.snapshot();
  const plans = subjects.flatMap(({ plan }) => plan ?? []);
  const related = plans.flatMap(({ cluster, effects }) => [
    ...(effects?.takes.map(({ owner }) => owner.name) ?? []),
    ...(cluster.stack?.uses.map(({ name }) => name) ?? []),
    ...linkedNames(clusters, cluster),
  ]);
  // A cluster that has nothing to do with the subject is not what the name of the subject's template or pool means.
  const ownWords = plans.flatMap(({ cluster: { template, cloud } }) =>
    [template, cloud, ...template.pools].map(({ name }) => name),
  );
  const unrelated = [...clusters.keys(), ...(await formerNames(store))].filter((name) => !ownWords.includes(name));
  const own = subjects.map(({ name }) => name);
  const names = [...new Set([...own, ...related, ...unrelated])];
  const unseen = new Set(names.filter((name) => !own.includes(name) && !sees(name)));
  if (unseen.size === 0) return (text) => text;

  // The longest first, so that lab-2 is not taken for lab. A name also stands between hyphens, in those of its resources.
  const choices = [...names, ...ownWords].filter(Boolean).toSorted((a, b) => b.length - a.length);
  const any = choices.map(escapeStringRegexp).join('|');
  const pattern = new RegExp(`(?<![A-Za-z0-9])(?:${any})(?![A-Za-z0-9])`, 'g');
  return (text) => text.replace(pattern, (name) => (unseen.has(name) ? hidden : name));
}

export function maskLines(lines: readonly Line[], mask: Mask): Line[] {
  return lines.map((line) => line.map((span) => ({ ...span, text: mask(span.text) })));
}

/** Of a hub or a client: its hub, and every other cluster that has a gateway. */
function linkedNames(clusters: Snapshot['clusters'], { template: { network } }: Cluster): string[] {
  if (network.kind !== 'own' || !network.gateway) return [];
  const linked = clusters.intact().filter(({ template }) => 'gateway' in template.network);
  return [...(network.gateway.role === 'client' ? [network.gateway.hub] : []), ...linked.map(({ name }) => name)];
}

const namesById = new WeakMap<Store, Map<string, string>>();

/** A ledger outlasts its cluster's record. Each is read once, since there is one for every cluster that ever was. */
async function formerNames(store: Store): Promise<string[]> {
  const names = namesById.get(store) ?? new Map<string, string>();
  namesById.set(store, names);
  for (const id of (await store.ledgers.ids()).filter((one) => !names.has(one)))
    for (const { name } of (await store.ledgers.read(id)).lines) names.set(id, name);
  return [...names.values()];
}
