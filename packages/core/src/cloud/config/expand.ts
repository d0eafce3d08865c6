import type { IniEntry } from './ini.ts';

/** As configparser has it. */
const deepest = 10;

export interface InterpolationScope {
  /** Names that go before a section's own keys and the environment. */
  given: ReadonlyMap<string, string>;
  entryOf: (key: string) => IniEntry | undefined;
  /** Is told how much text is made, and throws once that is too much. */
  spend: (characters: number) => void;
}

export interface Interpolated {
  text: string;
  /** The first `%(name)s` that is unknown, or that leads back to itself. It is left as it was written. */
  unresolved: string | undefined;
}

/** Fills in `%(name)s` and `%%`. Any other `%` stands for itself, where Python would refuse the whole file. */
export function interpolate(raw: string, scope: InterpolationScope, depth = 1): Interpolated {
  let unresolved: string | undefined;
  scope.spend(raw.length + 1);
  const text = raw.replace(/%%|%\(([^)]{1,256})\)s/g, (whole, name?: string) => {
    if (name === undefined) return '%';
    const given = scope.given.get(name);
    if (given !== undefined) return given;
    const inner = scope.entryOf(name)?.raw;
    if (inner === undefined || unresolved !== undefined || (depth >= deepest && inner.includes('%'))) {
      unresolved ??= name;
      return whole;
    }
    const filled = interpolate(inner, scope, depth + 1);
    unresolved = filled.unresolved;
    return filled.text;
  });
  return { text, unresolved };
}

const variable = /\$(?:(\w+)|\{([^}]{0,256})\})/g;

/** Fills in `$NAME` and `${NAME}`. One that is not set is left as it was written. */
export function expandVariables(text: string, valueOf: (name: string) => string | undefined): string {
  return text.replace(variable, (whole, bare?: string, braced?: string) => valueOf(bare ?? braced ?? '') ?? whole);
}

export function variablesIn(text: string): string[] {
  return [...text.matchAll(variable)].map(([, bare, braced]) => bare ?? braced ?? '');
}

/** The name, if the text is one variable and nothing else. `$ecret` is more likely a password. */
export function soleVariable(text: string): string | undefined {
  const [, bare, braced] = /^\$(?:([A-Z_][A-Z\d_]*)|\{(\w+)\})$/.exec(text) ?? [];
  return bare ?? braced;
}
