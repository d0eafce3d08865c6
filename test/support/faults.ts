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

/** What can go wrong with a call to any test cloud. An action is a call's name, or `*`. Clients try a call 3 times. */
export class CallFaults {
  /** How many more machines can be launched, of one type or of any (`*`). */
  readonly capacity = new Map<string, number>();
  /** The most items in one page of a listing. */
  pageSize = 1000;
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

  capCapacity(machines: number, type = '*'): void {
    this.capacity.set(type, machines);
  }

  /** Spends the room for one machine of this type, if there is any. */
  takeRoom(type: string): boolean {
    const capped = [type, '*'].filter((key) => this.capacity.has(key));
    if (capped.some((key) => this.capacity.get(key)! < 1)) return false;
    for (const key of capped) this.capacity.set(key, this.capacity.get(key)! - 1);
    return true;
  }

  clear(): void {
    this.capacity.clear();
    this.#delays.clear();
    this.pageSize = 1000;
    this.#rules = [];
  }

  delayOf(call: { action: string }): number {
    return this.#delays.get(call.action) ?? this.#delays.get('*') ?? 0;
  }

  /** Spends one turn of the earliest rule that is left for this call. */
  takeEffect(call: { action: string }): Effect | undefined {
    const rule = this.#rules.find(({ action, times }) => times > 0 && (action === '*' || action === call.action));
    if (!rule || rule.skip-- > 0) return undefined;
    rule.times--;
    return rule.effect;
  }

  #add(action: string, effect: Effect, { skip = 0, times = Infinity }: When): void {
    this.#rules.push({ action, skip, times, effect });
  }
}
