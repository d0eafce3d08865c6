import { randomUUID } from 'node:crypto';

/** A refusal, in the form that all the services' errors fit. */
export class Refused extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export interface Request {
  /** The path's segments after the version. */
  parts: string[];
  method: string;
  query: URLSearchParams;
  body: any;
}

export const projectId = 'a'.repeat(32);

/** One project's things, by the name of their collection in a path. */
export class World {
  readonly #things = new Map<string, any[]>();
  #addresses = 1;
  /** What a test may change. */
  readonly knobs = {
    microversion: '2.93',
    /** By each service's own names, such as `cores`, `floatingip` or `gigabytes_fast`. What is absent has no limit. */
    quotas: {} as Record<string, number>,
    /** Calls that the policy forbids, like `POST network/security-groups` or `PUT network/routers/ID/tags`. */
    forbidden: undefined as RegExp | undefined,
    regions: ['RegionOne'],
    roles: ['member', 'reader'],
    accessRules: undefined as { service: string; method: string; path: string }[] | undefined,
    /** Keystone's `allow_rescope_scoped_token`. */
    rescopes: true,
    /** What the identity provider has issued. */
    accessTokens: new Set<string>(),
    longestTag: 255,
    mostTags: 50,
    hasCinder: true,
    /** Nova's, with how many more servers each has room for. Null is a zone that is out of service. */
    zones: { nova: Infinity } as Record<string, number | null>,
    volumeZones: ['nova'],
    console: '',
    tokenMs: 3_600_000,
    tokens: new Set<string>(),
    lackedExtensions: [] as string[],
    hash: 'sha512' as string | null,
    snapshotsFail: false,
  };

  all(kind: string): any[] {
    if (!this.#things.has(kind)) this.#things.set(kind, []);
    return this.#things.get(kind)!;
  }

  add(kind: string, fields: object): any {
    const thing = { id: randomUUID(), project_id: projectId, ...fields };
    this.all(kind).push(thing);
    return thing;
  }

  get(kind: string, id: string): any {
    const thing = this.all(kind).find((it) => it.id === id);
    if (!thing) throw new Refused(404, `${id} could not be found among the ${kind}.`);
    return thing;
  }

  drop(kind: string, isDoomed: (thing: any) => boolean): void {
    this.#things.set(
      kind,
      this.all(kind).filter((it) => !isDoomed(it)),
    );
  }

  /** Refuses with `status` what would pass a quota. */
  requireRoom(status: number, used: Record<string, number>, wanted: Record<string, number>): void {
    for (const [name, more] of Object.entries(wanted))
      if (more > 0 && (used[name] ?? 0) + more > (this.knobs.quotas[name] ?? Infinity))
        throw new Refused(status, `Quota exceeded for resources: ['${name}'].`);
  }

  nextAddress(prefix: string): string {
    this.#addresses++;
    return `${prefix}.${this.#addresses >> 8}.${this.#addresses & 255}`;
  }
}

/** The link leads nowhere, as it does behind many a proxy. */
export function page(key: string, things: any[], query: URLSearchParams): object {
  const start = things.findIndex(({ id }) => id === query.get('marker')) + 1;
  const limit = Number(query.get('limit') ?? 1000);
  const items = things.slice(start, start + limit);
  const next = { rel: 'next', href: `http://127.0.0.1:9/?marker=${items.at(-1)?.id}` };
  return { [key]: items, ...(items.length === limit && { [`${key}_links`]: [next] }) };
}
