import { MusterError } from '../../base/errors.ts';
import type { Problem } from '../../model/config.ts';
import { noSecrets, type Secrets } from '../../model/secrets.ts';
import type { Ini, IniEntry, IniPosition } from './ini.ts';

const mostCharacters = 50_000_000;

/** What all the sections of one config share while it is translated. */
export class IniTranslation {
  readonly ini: Ini;
  readonly env: NodeJS.ProcessEnv;
  /** The names that ElastiCluster defines for `%(name)s` and `${name}`. */
  readonly given = new Map<string, string>();
  /** The folder of an installation's playbooks, if it is known. */
  playbooks: string | undefined;
  /** The settings that have been taken, or that something has been said of. */
  readonly used = new Set<IniEntry>();
  readonly problems: Problem[] = [];
  readonly warnings: Problem[] = [];
  readonly secrets: Secrets = noSecrets();
  /** For each secret that was found, where a YAML config expects it. */
  readonly handovers = new Set<string>();
  #left = mostCharacters;

  constructor(ini: Ini, env: NodeJS.ProcessEnv) {
    this.ini = ini;
    this.env = env;
  }

  spend(characters: number): void {
    this.#left -= characters;
    if (this.#left >= 0) return;
    throw new MusterError(
      'config',
      'With its references and defaults filled in, the config holds over 50 MB. Nest fewer references, or split it.',
    );
  }
}

/** A header, or one of the settings under it. */
export type Spot = IniEntry | (IniPosition & { name: string });

export function problemAt(spot: Spot, path: readonly string[], message: string): Problem {
  const subject = 'key' in spot ? `[${spot.section}] ${spot.key}` : `[${spot.name}]`;
  return { file: spot.file, line: spot.line, path: [...path], message: `${subject}: ${message}` };
}
