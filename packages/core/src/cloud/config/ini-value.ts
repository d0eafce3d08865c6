import type { IniEntry } from './ini.ts';

/** A value for Muster's config, with the line that it came from. */
export class IniValue {
  readonly value: string;
  readonly entry: IniEntry;
  /** The other settings and the environment variables that were filled into it, by name. */
  readonly sources: readonly string[];

  constructor(value: string, entry: IniEntry, sources: readonly string[]) {
    this.value = value;
    this.entry = entry;
    this.sources = sources;
  }

  as(value: string): IniValue {
    return new IniValue(value, this.entry, this.sources);
  }

  /** Its parts between commas. */
  get items(): IniValue[] {
    const parts = this.value.split(',').map((part) => part.trim());
    return parts.filter((part) => part !== '').map((part) => this.as(part));
  }
}

/** A part of a YAML config. What is undefined or empty is left out. */
export type YamlDraft = string | IniValue | undefined | YamlDraft[] | Mapping;
export interface Mapping {
  [key: string]: YamlDraft;
}

export type PlainYaml = string | PlainYaml[] | { [key: string]: PlainYaml };

export function plain(draft: YamlDraft): PlainYaml | undefined {
  if (draft === undefined || typeof draft === 'string') return draft;
  if (draft instanceof IniValue) return draft.value;
  const kept = Object.entries(draft).flatMap(([key, inner]): [string, PlainYaml][] => {
    const value = plain(inner);
    return value === undefined ? [] : [[key, value]];
  });
  if (kept.length === 0) return undefined;
  return Array.isArray(draft) ? kept.map(([, value]) => value) : Object.fromEntries(kept);
}

/** The setting at a path or, if a list stands there, its first. */
export function originOf(draft: YamlDraft, [key, ...rest]: readonly string[]): IniEntry | undefined {
  if (draft === undefined || typeof draft === 'string') return undefined;
  if (draft instanceof IniValue) return draft.entry;
  if (Array.isArray(draft)) return originOf(draft[Number(key ?? 0)], rest);
  return key === undefined ? undefined : originOf(draft[key], rest);
}
