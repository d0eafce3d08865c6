import type { Call } from './wire.ts';

/** Which calls of an action a fault strikes: after `skip` that pass, the next `times`. By default, all. */
export interface When {
  skip?: number;
  times?: number;
}

export interface Refusal {
  code: string;
  message?: string;
  status?: number;
}

type Effect = ({ kind: 'refuse' } & Refusal) | { kind: 'lose' | 'hang' };

/** The switches of the test cloud. An action is a name such as `RunInstances`, or `*`. The SDK tries a call 3 times. */
export class Faults {
  /** How many more instances can be launched, of one type or of any (`*`). */
  readonly capacity = new Map<string, number>();
  /** The most instances, stacks or stack events in one page. */
  pageSize = 1000;
  /** While true, no stack gets any further. */
  stacksHeld = false;
  /** While true, a user's stack that fails cannot be rolled back. */
  rollbacksFail = false;
  /** The templates of nested stacks, by URL. */
  readonly templates = new Map<string, string>();
  #stackFailure: { type: string; reason: string } | undefined;
  #rules: { action: string; skip: number; times: number; effect: Effect }[] = [];
  readonly #delays = new Map<string, number>();

  /** Answers with an error, and changes nothing. */
  refuse(action: string, { skip, times, ...refusal }: Refusal & When): void {
    this.#add(action, { kind: 'refuse', ...refusal }, { skip, times });
  }

  /** Carries the call out, then cuts the connection. */
  lose(action: string, when: When = {}): void {
    this.#add(action, { kind: 'lose' }, when);
  }

  /** Carries the call out, and never answers. */
  hang(action: string, when: When = {}): void {
    this.#add(action, { kind: 'hang' }, when);
  }

  delay(action: string, ms: number): void {
    this.#delays.set(action, ms);
  }

  capCapacity(instances: number, type = '*'): void {
    this.capacity.set(type, instances);
  }

  /** The next stack fails at its first resource of this type, and rolls back. */
  failStack(type: string, reason: string): void {
    this.#stackFailure = { type, reason };
  }

  clear(): void {
    this.capacity.clear();
    this.#delays.clear();
    this.pageSize = 1000;
    this.stacksHeld = false;
    this.rollbacksFail = false;
    this.templates.clear();
    this.#stackFailure = undefined;
    this.#rules = [];
  }

  delayOf(call: Call): number {
    return this.#delays.get(call.action) ?? this.#delays.get('*') ?? 0;
  }

  /** Spends one turn of the earliest rule that is left for this call. */
  takeEffect(call: Call): Effect | undefined {
    const rule = this.#rules.find(({ action, times }) => times > 0 && (action === '*' || action === call.action));
    if (!rule || rule.skip-- > 0) return undefined;
    rule.times--;
    return rule.effect;
  }

  takeStackFailure(type?: string) {
    const failure = this.#stackFailure;
    if (type !== undefined && type !== failure?.type) return undefined;
    this.#stackFailure = undefined;
    return failure;
  }

  #add(action: string, effect: Effect, { skip = 0, times = Infinity }: When): void {
    this.#rules.push({ action, skip, times, effect });
  }
}
