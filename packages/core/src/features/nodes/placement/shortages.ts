import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { Run } from '../../../engine/runner/run.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { Collection } from '../../../store/collection.ts';
import type { Choice } from './order.ts';

export const shortageMs = 300_000;

/** When each choice was last found full. */
const shortagesSchema = z.record(z.string(), z.number());
type Times = z.infer<typeof shortagesSchema>;

/**
 * What was full lately in one region of one account, for every process on this machine. It only changes the order of
 * tries, so a file that cannot be read or written is no error.
 */
export class Shortages {
  readonly #files: Collection<Times>;
  readonly #key: string;
  readonly #clock: Run['clock'];
  #times: Times = {};

  private constructor({ store, cluster: { cloud, account }, clock }: Pick<Run, 'store' | 'cluster' | 'clock'>) {
    const region = JSON.stringify([cloud.provider, account, definitionOf(cloud.provider).place(cloud.settings)]);
    this.#files = new Collection(store.local, 'capacity', shortagesSchema, { durability: 'quick' });
    this.#key = createHash('sha256').update(region).digest('hex').slice(0, 32);
    this.#clock = clock;
  }

  static async read(deps: Pick<Run, 'store' | 'cluster' | 'clock'>): Promise<Shortages> {
    const shortages = new Shortages(deps);
    shortages.#times = await shortages.#stored();
    return shortages;
  }

  has(choice: Choice): boolean {
    return this.#isRecent(this.#times[keyOf(choice)] ?? -Infinity);
  }

  async add(choice: Choice): Promise<void> {
    // A reservation is paid for whether it is used or not, so it is always asked first.
    if (choice.market === 'reserved') return;
    const added = { [keyOf(choice)]: this.#clock.now() };
    Object.assign(this.#times, added);
    const stored = await this.#stored();
    const recent = Object.entries(this.#times).filter(([key, at]) => this.#isRecent(at) && at > (stored[key] ?? 0));
    await this.#files.put(this.#key, { ...stored, ...Object.fromEntries(recent) }).catch(() => undefined);
  }

  async #stored(): Promise<Times> {
    const times = await this.#files.get(this.#key).catch(() => null);
    return Object.fromEntries(Object.entries(times ?? {}).filter(([, at]) => this.#isRecent(at)));
  }

  #isRecent(at: number): boolean {
    const age = this.#clock.now() - at;
    return age >= 0 && age < shortageMs;
  }
}

function keyOf({ market, type, zone }: Choice): string {
  return `${market} ${type} ${zone ?? ''}`;
}
