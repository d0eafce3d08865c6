import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { nearest } from '../../base/suggest.ts';
import { isSecretKey } from '../../model/secrets.ts';
import { expandVariables, interpolate, soleVariable, variablesIn } from './expand.ts';
import type { IniEntry, IniSection } from './ini.ts';
import { problemAt, type IniTranslation, type Spot } from './ini-translation.ts';
import { IniValue } from './ini-value.ts';

/** About what it takes to look at one key, in characters made. */
const keyCost = 50;

/** One section, as one cloud or one cluster reads it. `path` is that cloud's or template's in the model. */
export class Stanza {
  readonly section: IniSection;
  readonly #translation: IniTranslation;
  readonly #path: readonly string[];
  readonly #asked = new Set<string>();
  /** By a key's name of today, the old one that it is written under. */
  readonly #spellings = new Map<string, string>();

  constructor(translation: IniTranslation, section: IniSection, path: readonly string[]) {
    this.#translation = translation;
    this.section = section;
    this.#path = path;
    for (const place of section.unreadable.slice(0, 20)) this.fail({ ...section, ...place }, unreadableLine);
  }

  get env(): NodeJS.ProcessEnv {
    return this.#translation.env;
  }

  fail(spot: Spot, message: string): void {
    this.#translation.problems.push(problemAt(spot, this.#path, message));
  }

  warn(spot: Spot, message: string): void {
    if ('key' in spot) this.#translation.used.add(spot);
    this.#translation.warnings.push(problemAt(spot, this.#path, message));
  }

  /** Its own, and the defaults'. */
  keys(): string[] {
    const keys = new Set([...this.section.entries.keys(), ...this.#translation.ini.defaults.entries.keys()]);
    this.#translation.spend(keys.size * keyCost);
    return [...keys];
  }

  entry(key: string): IniEntry | undefined {
    const spelt = this.#spellings.get(key) ?? key;
    return this.section.entries.get(spelt) ?? this.#translation.ini.defaults.entries.get(spelt);
  }

  /** As in ElastiCluster, the old spelling wins if there are both. */
  respell(old: string, current: string): void {
    const [entry, overruled] = [this.entry(old), this.entry(current)];
    if (!entry) return;
    this.warn(entry, `This is an old spelling, which still works. Rename it to ${current}.`);
    if (overruled) this.warn(overruled, `This has no effect, since ${old} is set too. Keep one of them.`);
    this.#spellings.set(current, old);
  }

  /** A value that may be empty, or run over several lines. */
  text(key: string): IniValue | undefined {
    this.#asked.add(key);
    const entry = this.entry(key);
    if (!entry) return undefined;
    const { used, given, env } = this.#translation;
    used.add(entry);
    const sources = new Set<string>();
    const entryOf = (name: string): IniEntry | undefined => {
      const found = this.entry(name);
      if (found) used.add(found);
      sources.add(name);
      return found;
    };
    const spend = (characters: number): void => this.#translation.spend(characters);
    const { text, unresolved } = interpolate(entry.raw, { given, entryOf, spend });
    if (unresolved !== undefined && !isSecretKey(key)) {
      const cause = this.entry(unresolved)
        ? 'refers to itself, or is nested more than 10 levels deep'
        : 'names no setting';
      this.fail(entry, `%(${unresolved})s ${cause}. Define it here or in [DEFAULT], or write %% for a plain %.`);
    }
    const valueOf = (name: string): string | undefined => {
      const value = given.get(name) ?? (Object.hasOwn(env, name) ? env[name] : undefined);
      spend(value?.length ?? 0);
      return value;
    };
    return new IniValue(expandVariables(text, valueOf), entry, [...sources, ...variablesIn(text)]);
  }

  /** As `text`, for a value that is kept with the cluster and so cannot have a secret filled in. */
  keptText(key: string): IniValue | undefined {
    const setting = this.text(key);
    const secret = setting?.sources.find((name) => isSecretKey(name) && (this.entry(name) ?? this.env[name]));
    if (setting && secret !== undefined) {
      const fix = `Pass it to a playbook instead, with \`global_var_${secret.toLowerCase()}\`.`;
      this.fail(
        setting.entry,
        `This value is saved in the cluster's record, so it cannot contain the secret ${secret}. ${fix}`,
      );
    }
    return setting;
  }

  /** A value of one line. Undefined if it is empty, or is a variable that is not set. */
  get(key: string): IniValue | undefined {
    const setting = this.text(key);
    if (!setting) return undefined;
    const value = setting.value.trim().replace(/,\n+/g, ',');
    const unset = soleVariable(setting.entry.raw) && soleVariable(value);
    if (value.includes('\n'))
      this.fail(setting.entry, 'An indented line below is read as part of this value. Remove its indent.');
    else if (unset && value === setting.entry.raw) {
      const which = isSecretKey(key) && !value.includes('{') ? 'The variable that it names' : unset;
      this.warn(setting.entry, `${which} is not set, so this key is ignored.`);
    } else if (value !== '') return setting.as(value);
    return undefined;
  }

  need(key: string, example: string): IniValue | undefined {
    const faults = this.#translation.problems.length;
    const setting = this.get(key);
    if (!setting && faults === this.#translation.problems.length) this.missing(key, example);
    return setting;
  }

  missing(key: string, example: string): void {
    const entry = this.entry(key);
    if (entry)
      return this.fail(entry, `This is empty, or its variable is not set. Give it a value, such as ${example}.`);
    const misspelled = this.#unused().find(
      (other) => other.key.length < 64 && distance(other.key.toLowerCase(), key) <= 2,
    );
    const fix = misspelled ? `Rename ${misspelled.key}, on line ${misspelled.line}.` : `Add \`${key} = ${example}\`.`;
    this.fail(this.section, `${key} is missing. ${fix}`);
  }

  /** As `true` or `false`. ElastiCluster takes every word that it does not know for false. */
  flag(key: string): IniValue | undefined {
    const setting = this.get(key);
    if (setting && !/^(true|yes|on|1|false|no|off|0)$/i.test(setting.value))
      this.warn(setting.entry, 'This is neither yes nor no, so it is read as no. Write yes or no.');
    return setting?.as(String(/^(true|yes|on|1)$/i.test(setting.value)));
  }

  /** ElastiCluster starts a relative path from the working folder. If nothing is there, the config's is tried. */
  path(key: string, setting = this.get(key)): IniValue | undefined {
    if (!setting || /^(~\/|\/|\$|-----|ssh-\S+ )/.test(setting.value)) return setting;
    const joinNetworkOf = resolve(dirname(setting.entry.file), setting.value);
    return setting.as(!existsSync(setting.value) && existsSync(joinNetworkOf) ? joinNetworkOf : resolve(setting.value));
  }

  /** Says of each of these keys that is set that it has no effect, and why. */
  idle(reasons: Record<string, string>): void {
    for (const [key, why] of Object.entries(reasons)) {
      this.#asked.add(key);
      const entry = this.entry(key);
      if (entry) this.warn(entry, `This has no effect here: ${why}.`);
    }
  }

  /** For keys that are read elsewhere. */
  know(keys: readonly string[]): void {
    for (const key of keys) {
      this.#asked.add(key);
      const entry = this.entry(key);
      if (entry) this.#translation.used.add(entry);
    }
  }

  /** Warns of each of its own settings that nothing has asked for. `advise` may know better what was meant. */
  close(advise: (key: string) => string | undefined = () => undefined): void {
    for (const entry of this.#unused()) {
      this.#translation.spend(Math.min(this.#asked.size, 100) * keyCost);
      const meant = nearest(entry.key.slice(0, 64), [...this.#asked].slice(0, 100));
      const fix = advise(entry.key) ?? (meant === undefined ? 'It can be removed.' : `Did you mean ${meant}?`);
      // In `password hunter=2`, which lacks its first `=`, the key holds most of the secret.
      const key = entry.key.replace(/^(\S+)\s.*/s, (whole, word: string) => (isSecretKey(word) ? `${word} …` : whole));
      this.#translation.warnings.push(problemAt({ ...entry, key }, this.#path, `This has no effect here. ${fix}`));
    }
  }

  #unused(): IniEntry[] {
    this.#translation.spend(this.section.entries.size * keyCost);
    return [...this.section.entries.values()].filter((entry) => !this.#translation.used.has(entry));
  }
}

// The line is not quoted, since it may be part of a password.
export const unreadableLine =
  'This line is not `key = value`, a [header] or a comment. Fix it, or indent it if it continues a value.';
