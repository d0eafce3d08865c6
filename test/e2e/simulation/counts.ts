import type { Act } from './act.ts';
import type { Deed } from './deeds.ts';
import { members } from './scenario.ts';

export type Counts = Record<string, number>;

const refusals: Record<string, RegExp> = {
  'shared data': /--erase-shared`/,
  'a job': /this would end/,
  'a failed node': /failed and may hold data/,
  'the hourly budget': /over its budget of/,
  'the monthly budget': /this month, of a budget/,
  'another writer': /Another store has/,
  'a namesake': /that is not in this store/,
  'a right in Slack': /An admin can grant `(erase|jobs|volume)`/,
  'a limit in Slack': /max_|`sizes`|`pools`|`templates`/,
  'a stale plan': /is stale/,
};

export function topicsOfRefusal(message: string): string[] {
  return Object.entries(refusals).flatMap(([cause, words]) => (words.test(message) ? `refused for ${cause}` : []));
}

function topicOfDeed(deed: Deed): string {
  if (deed.isShared) return deed.kind.replace(/^(volume|data)/, 'file system');
  if (deed.kind === 'data taken') return `${deed.from} taken`;
  if (deed.kind === 'volume erased' && deed.volume.scratch) return 'scratch volume erased';
  if (deed.kind === 'cluster founded' && deed.namesakes.length > 0) return 'namesake founded';
  if (deed.kind === 'machine placed') {
    if (deed.dropped) return 'launch dropped';
    if (deed.beside.some((zone) => zone !== deed.zone)) return 'pool spread';
    const hasMoved = deed.beside.length === 0 && deed.pool !== 'compute' && deed.zone !== 'sim-1a';
    return hasMoved ? 'pool moved' : `${deed.market} machine launched`;
  }
  if (deed.kind !== 'disk erased') return deed.kind;
  if (deed.shared.length > 0) return 'shared data erased';
  return deed.failed ? `failed node erased that had ${deed.hasRun ? '' : 'never '}run` : deed.kind;
}

/** What an operation counts as having exercised. */
export function topicsOf({ ending, actor, request, resumes, deeds, site }: Act): string[] {
  const [verb, noun] = request.line.split(' ');
  const command = ['power', 'volume', 'stack'].includes(verb) ? `${verb} ${noun}` : verb;
  return [
    `ended ${ending}`,
    actor.startsWith('policy:')
      ? `${actor} ran ${command}`
      : `ran ${command}${request.line.includes('--update') ? ' --update' : ''}`,
    ...(resumes ? ['resumed'] : []),
    ...(site.name === 'theirs' ? ['ran in the second store'] : []),
    ...(members.includes(actor) ? ['ran from Slack'] : []),
    ...deeds.map(topicOfDeed),
  ];
}

export function addCounts(counts: Counts, more: Counts): void {
  for (const [topic, count] of Object.entries(more)) counts[topic] = (counts[topic] ?? 0) + count;
}

export function describeCounts(counts: Counts): string {
  return Object.keys(counts)
    .toSorted()
    .map((topic) => `${String(counts[topic]).padStart(9)}  ${topic}`)
    .join('\n');
}
