import type { Clock } from '../../../packages/core/src/base/clock.ts';
import { type CloudErrorKind, MusterError } from '../../../packages/core/src/base/errors.ts';
import type { Outcome, Provider } from '../../../packages/core/src/cloud/contract.ts';
import { scatter } from '../../../packages/core/src/providers/demo/machines.ts';
import type { Dice } from './dice.ts';

/** The faults of one simulated run. They stay within what the provider's traits admit to. */
export class Weather {
  /** The share of calls that meet a fault. */
  storminess = 0;
  /** The most that one launch is granted. */
  grant = Infinity;
  readonly #dice: Dice;
  readonly #clock: Clock;
  readonly #idempotent: boolean;
  readonly #lagging: boolean;
  readonly #tokens = new Map<string, string>();
  #launches = 0;
  #emptyUntil = 0;

  constructor(dice: Dice, clock: Clock) {
    this.#dice = dice;
    this.#clock = clock;
    this.#idempotent = dice.chance(0.5);
    this.#lagging = dice.chance(0.7);
  }

  /** A provider as it behaves in this weather. `point` is awaited before and after each call. */
  over(provider: Provider, point: () => Promise<void> = async () => undefined): Provider {
    const [dice, clock] = [this.#dice, this.#clock];
    const { lagMs } = provider.traits;
    const faulty = () => dice.chance(this.storminess);
    const fault = (...kinds: CloudErrorKind[]) => ({ kind: dice.pick(kinds), message: 'A planted fault.' });

    const read = async <T>(call: () => Promise<T>): Promise<T> => {
      await point();
      if (faulty() && dice.chance(0.3)) {
        const { kind, message } = fault('throttled', 'unavailable', 'unavailable', 'auth');
        throw new MusterError(kind, message);
      }
      const result = await call();
      await point();
      return result;
    };
    const change = async (count: number, call: () => Promise<Outcome[]>): Promise<Outcome[]> => {
      await point();
      const interruption = faulty() ? dice.pick(['refused', 'never arrived', 'reply lost', 'hung']) : null;
      const outcomes = interruption === 'refused' || interruption === 'never arrived' ? [] : await call();
      await point();
      if (interruption === null) return outcomes;
      if (interruption === 'hung') await clock.sleep(60_000);
      const outcome: Outcome =
        interruption === 'refused'
          ? { status: 'rejected', fault: fault('throttled', 'unavailable', 'quota', 'auth') }
          : { status: 'unknown', fault: fault('unavailable') };
      return Array.from({ length: count }, () => outcome);
    };

    // Such a call throws, and may have taken effect all the same.
    const capability = async (opened: Promise<any>) =>
      Object.fromEntries(
        Object.entries(await opened).map(([name, member]: [string, any]) => {
          const call = async (...args: unknown[]) => {
            const result = await read(() => member(...args));
            if (faulty() && dice.chance(0.1)) throw new MusterError('unavailable', 'A planted fault.');
            return result;
          };
          const power = (...args: any[]) => change(args[1].length, () => member(...args));
          return [name, typeof member !== 'function' ? member : name === 'power' ? power : call];
        }),
      ) as any;

    return {
      volumes: () => capability(provider.volumes!()),
      filesystems: () => capability(provider.filesystems!()),
      editing: () => capability(provider.editing!()),
      stacks: () => capability(provider.stacks!()),
      // `homeOf` makes no call.
      zoning: async () => {
        const zoning = await provider.zoning!();
        return { ...(await capability(Promise.resolve(zoning))), homeOf: zoning.homeOf.bind(zoning) };
      },
      now: () => read(() => provider.now()),
      readRecoveryMetadata: (clusterId) => read(() => provider.readRecoveryMetadata(clusterId)),
      traits: { ...provider.traits, batchSize: 3, idempotentLaunch: this.#idempotent },
      identify: () => read(() => provider.identify()),
      resolve: (template) => provider.resolve(template),
      networks: (cluster) => read(() => provider.networks(cluster)),
      prepare: (cluster, watch, tags) => read(() => provider.prepare(cluster, watch, tags)),
      async setWriterTags(cluster, tags, watch) {
        const [outcome] = await change(1, async () => {
          await provider.setWriterTags(cluster, tags, watch);
          return [{ status: 'accepted', id: '' }];
        });
        // A cloud that forbids these tags for good leaves a cluster with no writer, which is no passing fault.
        if (outcome.status !== 'accepted') throw new MusterError('unavailable', 'A planted fault.');
      },
      tearDown: (cluster, watch) => read(() => provider.tearDown(cluster, watch)),
      power: (cluster, ids, action) => change(ids.length, () => provider.power(cluster, ids, action)),
      remove: (cluster, ids) => change(ids.length, () => provider.remove(cluster, ids)),
      machines: (cluster) =>
        read(async () => {
          const now = clock.now();
          // Brief means shorter than the lag, with a whole listing between two such spells.
          if (now > this.#emptyUntil + 3 * lagMs && faulty()) this.#emptyUntil = now + dice.below(lagMs / 2) + 1;
          if (now < this.#emptyUntil) return [];
          const machines = await provider.machines(cluster);
          return machines.filter(
            ({ id, createdAt }) => !this.#lagging || now >= createdAt + (lagMs * scatter(id)) / 1000,
          );
        }),
      launch: (cluster, batch) =>
        change(batch.numbers.length, async () => {
          // The runner's tokens are random, and the machines' ids and delays follow from them.
          const token = (this.#idempotent && this.#tokens.get(batch.token)) || `launch ${++this.#launches}`;
          this.#tokens.set(batch.token, token);
          const granted = await provider.launch(cluster, {
            ...batch,
            token,
            numbers: batch.numbers.slice(0, this.grant),
          });
          return batch.numbers.map((_, index) => granted[index] ?? { status: 'rejected', fault: fault('capacity') });
        }),
    };
  }
}
