import type { AccessRule, Permission } from '@muster/core';

function matches(pattern: string, cluster: string): boolean {
  // The config allows nothing in a pattern that a regular expression would read, but for the star.
  return new RegExp(`^${pattern.replace(/\*+/g, '.*')}$`).test(cluster);
}

/** What one person has been granted. Anything else is refused. */
export class Grants {
  readonly #rules: AccessRule[];

  constructor(rules: readonly AccessRule[], user: string) {
    this.#rules = rules.filter(({ users }) => users.includes(user));
  }

  allows(permission: Permission, cluster: string): boolean {
    return this.#rules.some(
      ({ can, clusters }) => can.includes(permission) && clusters.some((pattern) => matches(pattern, cluster)),
    );
  }

  allowsAnywhere(permission: Permission): boolean {
    return this.#rules.some(({ can }) => can.includes(permission));
  }
}
