import type { IniEntry } from './ini.ts';

/** A value for Muster's config, with the line that it came from. */
export class Setting {
  readonly value: string;
  readonly entry: IniEntry;
  /** The other settings and the environment variables that were filled into it, by name. */
  readonly sources: readonly string[];

  constructor(value: string, entry: IniEntry, sources: readonly string[]) {
    this.value = value;
    this.entry = entry;
    this.sources = sources;
  }

  as(value: string): Setting {
    return new Setting(value, this.entry, this.sources);
  }

  /** Its parts between commas. */
  get items(): Setting[] {
    const parts = this.value.split(',').map((part) => part.trim());
    return parts.filter((part) => part !== '').map((part) => this.as(part));
  }
}

/** A part of a YAML config. What is undefined or empty is left out. */
export type Draft = string | Setting | undefined | Draft[] | Mapping;
export interface Mapping {
  [key: string]: Draft;
}

export type Plain = string | Plain[] | { [key: string]: Plain };

export function plain(draft: Draft): Plain | undefined {
  if (draft === undefined || typeof draft === 'string') return draft;
  if (draft instanceof Setting) return draft.value;
  const kept = Object.entries(draft).flatMap(([key, inner]): [string, Plain][] => {
    const value = plain(inner);
    return value === undefined ? [] : [[key, value]];
  });
  if (kept.length === 0) return undefined;
  return Array.isArray(draft) ? kept.map(([, value]) => value) : Object.fromEntries(kept);
}

/** The setting at a path or, if a list stands there, its first. */
export function originOf(draft: Draft, [key, ...rest]: readonly string[]): IniEntry | undefined {
  if (draft === undefined || typeof draft === 'string') return undefined;
  if (draft instanceof Setting) return draft.entry;
  if (Array.isArray(draft)) return originOf(draft[Number(key ?? 0)], rest);
  return key === undefined ? undefined : originOf(draft[key], rest);
}
