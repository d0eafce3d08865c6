import { nearest } from '../../base/suggest.ts';
import type { IniValue } from '../../cloud/config/ini-value.ts';
import type { Stanza } from '../../cloud/config/stanza.ts';
import { isVarKey } from './vars.ts';

export interface Count {
  kind: string;
  count: IniValue | undefined;
  required: IniValue | undefined;
}

/** The kinds of node that a cluster has, in the order written. */
export function countsOf(cluster: Stanza, setup: Stanza): Count[] {
  const named = cluster.keys().flatMap((key) => (isVarKey(key) ? [] : (/^(.+)_nodes$/.exec(key)?.[1] ?? [])));
  // `compute_min_nodes` is the old spelling of `compute_nodes_min`, unless there are groups for a kind of that name.
  const kinds = named.filter((kind) => !/._min$/.test(kind) || setup.entry(`${kind}_groups`));
  if (kinds.length === 0) cluster.missing('compute_nodes', '1');
  const all = new Set(kinds);
  return kinds.map((kind) => {
    if (!all.has(`${kind}_min`)) cluster.respell(`${kind}_min_nodes`, `${kind}_nodes_min`);
    const [count, required] = [cluster.need(`${kind}_nodes`, '1'), cluster.get(`${kind}_nodes_min`)];
    if (count && required && Number(count.value) >= 0 && Number(required.value) > Number(count.value))
      cluster.fail(required.entry, `${required.value} is more than ${kind}_nodes (${count.value}). Lower it.`);
    return { kind, count, required };
  });
}

/** What was most likely meant by a key that has no effect, if it looks like one of a kind of node. */
export function adviseOnKind(key: string, cluster: string, kinds: readonly string[]): string | undefined {
  const [, kind, ending] = /^(.{1,64}?)(_var_.+|_groups|_nodes_min|_min_nodes)$/.exec(key) ?? [];
  if (kind !== undefined && !kinds.includes(kind)) {
    const meant = nearest(kind, [...kinds, 'global']);
    const cause = `[${cluster}] has no ${kind} nodes.`;
    return meant
      ? `${cause} Did you mean ${meant}${ending}?`
      : `${cause} To start nodes of that kind, add \`${kind}_nodes = 1\` there.`;
  }
  const [, stem, word = ''] = /^(.{1,64}?)[-_. ](nodes?(?:[-_. ]min)?|groups?)$/i.exec(key) ?? [];
  if (stem === undefined) return isVarKey(key) ? `Move it to [${cluster}] or to its setup.` : undefined;
  const isGroups = /^g/i.test(word);
  const right = `${stem}_${isGroups ? 'groups' : /min$/i.test(word) ? 'nodes_min' : 'nodes'}`;
  return right === key ? `Move it to ${isGroups ? 'the setup' : `[${cluster}]`}.` : `Did you mean ${right}?`;
}
