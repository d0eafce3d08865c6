import { TokenBucket } from '../../base/bucket.ts';
import type { Clock } from '../../base/clock.ts';
import type { Limit, NodeAction, Outcome, Traits } from '../../cloud/contract.ts';
import { backOff } from './machine-poller.ts';

/** Once a bucket has run dry, a call carries this many seconds' refill, which is how long it holds up the next. */
const turnSeconds = 10;

/** Paces an operation's calls on nodes to the cloud's buckets. Waiting here changes nothing, so it can end at any time. */
export class Pacer {
  readonly #lanes = new Map<NodeAction, ActionQueue>();
  readonly #traits: Traits;
  readonly #clock: Clock;
  readonly #signal: AbortSignal;

  constructor(traits: Traits, clock: Clock, signal: AbortSignal) {
    this.#traits = traits;
    this.#clock = clock;
    this.#signal = signal;
  }

  /** Waits until one call may be made, and says how many of the wanted nodes it may carry: at least one. */
  async turn(action: NodeAction, wanted: number): Promise<number> {
    const limit = this.#traits.limits?.[action];
    if (!limit) return wanted;
    const lane = this.#lanes.get(action) ?? new ActionQueue(limit, this.#traits.pollMs, this.#clock, this.#signal);
    this.#lanes.set(action, lane);
    return lane.turn(wanted);
  }

  /** Tells how the call of a turn went. */
  note(action: NodeAction, outcomes: readonly Outcome[]): void {
    this.#lanes.get(action)?.note(outcomes);
  }
}

interface Waiter {
  wanted: number;
  grant: (size: number) => void;
  refuse: (reason: unknown) => void;
}

/** The buckets of one action. Those who wait are served in rounds, each once and the smallest first. */
class ActionQueue {
  readonly #calls: TokenBucket;
  readonly #nodes: TokenBucket | undefined;
  readonly #pause: (throttles: number) => Promise<void>;
  readonly #signal: AbortSignal;
  readonly #waiting: Waiter[] = [];
  #rounds = Promise.resolve();
  #throttles = 0;
  #owesPause = false;

  constructor({ calls, nodes }: Limit, pollMs: number, clock: Clock, signal: AbortSignal) {
    this.#calls = new TokenBucket(calls, clock);
    this.#nodes = nodes && new TokenBucket(nodes, clock);
    this.#pause = (throttles) => clock.sleep(backOff(pollMs, throttles), signal);
    this.#signal = signal;
  }

  turn(wanted: number): Promise<number> {
    return new Promise((grant, refuse) => {
      if (this.#waiting.push({ wanted, grant, refuse }) === 1) this.#rounds = this.#rounds.then(() => this.#round());
    });
  }

  note(outcomes: readonly Outcome[]): void {
    // A refused node is taken to have cost nothing, so that a pool's next size need not wait for a refill.
    this.#nodes?.add(outcomes.filter(({ status }) => status === 'rejected').length);
    if (outcomes.some((outcome) => outcome.status !== 'accepted' && outcome.fault.kind === 'throttled')) {
      // Others draw on the account's buckets too, and no reply says how much they have left.
      this.#nodes?.add(-this.#nodes.level() / 2);
      this.#owesPause = true;
    } else if (!this.#owesPause) this.#throttles = 0;
  }

  async #round(): Promise<void> {
    const round = this.#waiting.splice(0).toSorted((a, b) => a.wanted - b.wanted);
    for (const [index, { wanted, grant, refuse }] of round.entries())
      await this.#spend(wanted, round.length - index).then(grant, refuse);
  }

  async #spend(wanted: number, sharers: number): Promise<number> {
    this.#signal.throwIfAborted();
    if (this.#owesPause) {
      await this.#pause(++this.#throttles);
      this.#owesPause = false;
    }
    await this.#calls.untilItHolds(1, this.#signal);
    const size = this.#nodes ? await this.#share(this.#nodes, wanted, sharers) : wanted;
    this.#calls.add(-1);
    this.#nodes?.add(-size);
    return size;
  }

  async #share(nodes: TokenBucket, wanted: number, sharers: number): Promise<number> {
    const { burst, perSecond } = nodes.rate;
    const least = Math.min(wanted, burst, Math.ceil(perSecond * turnSeconds));
    await nodes.untilItHolds(least, this.#signal);
    return Math.min(wanted, Math.max(least, Math.floor(nodes.level() / sharers)));
  }
}
