import { nearest } from '../base/suggest.ts';
import { listed, printable } from '../base/wording.ts';

export interface NamedResource {
  id: string;
  name: string;
}

/** A fault is in whole sentences, and lists the candidates. */
export type Lookup<T> = { found: T; fault?: undefined } | { found?: undefined; fault: string };

const mostListed = 20;

/** The one thing with this id, or else with exactly this name. `noun` is a word such as "image". */
export function findOne<T extends NamedResource>(noun: string, wanted: string, things: readonly T[]): Lookup<T> {
  const byId = things.find(({ id }) => id === wanted);
  const matches = byId ? [byId] : things.filter(({ name }) => name === wanted);
  const [found] = matches;
  if (found && matches.length === 1) return { found };
  if (found) {
    const ids = firstFew(matches.map(({ id }) => id));
    return { fault: printable(`More than one ${noun} is named ${wanted}. Write the id of one: ${ids}`) };
  }
  const names = [...new Set(things.map(({ id, name }) => name || id))].toSorted();
  const meant = nearest(wanted, names);
  const choice = names.length === 0 ? 'There are none.' : `Choose from: ${firstFew(names)}`;
  return { fault: printable(`There is no ${noun} ${wanted}. ${meant ? `Did you mean ${meant}? ` : ''}${choice}`) };
}

function firstFew(items: readonly string[]): string {
  return `${listed(items, mostListed)}.`;
}
