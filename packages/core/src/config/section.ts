import type * as z from 'zod';
import { nearest } from '../base/suggest.ts';
import type { Keys } from '../cloud/definition.ts';
import type { Naming } from '../model/names.ts';
import type { Settings } from '../model/template.ts';

export interface KeyProblem {
  path: string[];
  message: string;
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * One mapping of a config. Each key is checked by itself, not by one schema for the whole, so that a fault in one
 * hides neither the others nor the checks between them.
 */
export class Section {
  readonly #path: string[];
  readonly #keyProblems: KeyProblem[];
  readonly #values: Map<string, unknown>;
  readonly #known = new Set<string>();
  readonly #isWrongType: boolean;
  readonly #problemsBefore: number;

  constructor(value: unknown, path: string[], keyProblems: KeyProblem[]) {
    this.#path = path;
    this.#keyProblems = keyProblems;
    this.#problemsBefore = keyProblems.length;
    this.#values = new Map(isMapping(value) ? Object.entries(value) : []);
    this.#isWrongType = value !== null && value !== undefined && !isMapping(value);
    if (this.#isWrongType) this.report([], 'Expected indented `key: value` lines here, not a single value or a list.');
  }

  report(keys: string[], message: string): void {
    this.#keyProblems.push({ path: [...this.#path, ...keys], message });
  }

  /** Whether anything was wrong since this section was opened. Sections are read one after another. */
  get faulty(): boolean {
    return this.#keyProblems.length > this.#problemsBefore;
  }

  has(key: string): boolean {
    return this.#take(key) !== undefined;
  }

  /** Undefined if the key is absent or its value is refused. */
  optional<T>(key: string, schema: z.ZodType<T>): T | undefined {
    const value = this.#take(key);
    if (value === undefined) return undefined;
    const result = schema.safeParse(value);
    for (const issue of result.error?.issues ?? []) this.report([key, ...issue.path.map(String)], issue.message);
    return result.data;
  }

  required<T>(key: string, schema: z.ZodType<T>, example: string): T | undefined {
    if (!this.has(key)) this.missing(key, example);
    return this.optional(key, schema);
  }

  missing(key: string, example?: string): void {
    if (this.#isWrongType) return;
    this.report([key], `This is missing. Add ${example === undefined ? 'it' : `\`${key}: ${example}\``}.`);
  }

  /** Reads the keys that a provider adds. */
  settings(keys: Keys): Settings {
    const settings: Settings = {};
    for (const [key, schema] of Object.entries(keys)) {
      if (!this.has(key) && !schema.safeParse(undefined).success) this.missing(key);
      const value = this.optional(key, schema);
      if (value !== undefined) settings[key] = value;
    }
    return settings;
  }

  /** Whether a key's value is this very word. */
  says(key: string, word: string): boolean {
    const value = this.#take(key);
    return typeof value === 'string' && value.trim() === word;
  }

  holdsKeys(key: string): boolean {
    return isMapping(this.#take(key));
  }

  section(key: string): Section {
    return new Section(this.#take(key), [...this.#path, key], this.#keyProblems);
  }

  /** Reads each item of a list of mappings, and keeps the sound ones. */
  list<T>(key: string, read: (item: Section) => T | undefined): T[] {
    const value = this.#take(key) ?? [];
    if (!Array.isArray(value)) this.report([key], 'Expected a list here, with a dash before each item.');
    return (Array.isArray(value) ? value : []).flatMap((item: unknown, index) => {
      const section = new Section(item, [...this.#path, key, String(index)], this.#keyProblems);
      const result = read(section);
      return result === undefined || section.faulty ? [] : [result];
    });
  }

  /** Reads each entry of a mapping whose keys are names of the user's choosing, and keeps the sound ones. */
  named<T>({ pattern, rule }: Naming, read: (name: string, entry: Section) => T | undefined): T[] {
    return this.keys().flatMap((name) => {
      const entry = this.section(name);
      if (!pattern.test(name)) entry.report([], `This name cannot be used. ${rule}`);
      const result = read(name, entry);
      return result === undefined || entry.faulty ? [] : [result];
    });
  }

  keys(): string[] {
    return [...this.#values.keys()];
  }

  /** Refuses every key that nothing has asked for. Keys that start with `x-` are left for anchors. */
  close(): void {
    for (const key of this.keys().filter((key) => !this.#known.has(key) && !key.startsWith('x-'))) {
      const meant = nearest(key, this.#known);
      // A key that is only misspelled is not also missing.
      const duplicate = this.#keyProblems.findIndex(({ path }) => path.join() === [...this.#path, meant].join());
      if (duplicate >= 0 && meant && !this.#values.has(meant)) this.#keyProblems.splice(duplicate, 1);
      const fix = meant ? `Did you mean ${meant}?` : `The keys here are: ${[...this.#known].join(', ')}.`;
      this.report([key], `This key is unknown. ${fix}`);
    }
  }

  #take(key: string): unknown {
    this.#known.add(key);
    return this.#values.get(key) ?? undefined;
  }
}
