import { type Fault, isTransient, MusterError, toFault } from '../../../base/errors.ts';
import { unlessAborted } from '../../../base/promises.ts';
import { retry } from '../../../base/retry.ts';
import type { Zoning } from '../../../cloud/zoning.ts';
import { backOff } from '../../../engine/runner/machine-poller.ts';
import { inResolutionTurn } from '../../../engine/runner/resolution-turn.ts';
import { type Run, updateRecord } from '../../../engine/runner/run.ts';
import { followed } from '../../../engine/runner/tasks.ts';
import { NotWriter } from '../../../engine/writer/check.ts';
import type { ZoneOffer } from '../../../model/placement.ts';

const mostTries = 4;

/** One pool's calls on its cloud's zones. A failure is a warning, and leaves the pool the zones that it has. */
export class PoolZones {
  readonly home: string | null;
  /** Why each zone that could not be opened could not. */
  readonly closed = new Map<string | null, Fault>();
  readonly #run: Run;
  readonly #pool: string;
  readonly #zoning: Zoning | undefined;
  readonly #opening = new Map<string, Promise<boolean>>();

  constructor(run: Run, pool: string, zoning: Zoning | undefined) {
    this.#run = run;
    this.#pool = pool;
    this.#zoning = zoning;
    this.home = zoning?.homeOf(run.cluster, pool) ?? null;
  }

  /** Null if the cloud does not tell. */
  async offers(): Promise<ZoneOffer[] | null> {
    const [run, zoning] = [this.#run, this.#zoning];
    if (!zoning) return null;
    try {
      return await this.#patiently(() => unlessAborted(zoning.offers(run.cluster, this.#pool), run.signal));
    } catch (error) {
      this.#warn(`The other zones for ${this.#pool} could not be listed.`, error);
      return null;
    }
  }

  /** Whether the pool's nodes can be launched there now. */
  open(zone: string | null): Promise<boolean> {
    if (zone === null || zone === this.home) return Promise.resolve(true);
    const opening =
      this.#opening.get(zone) ??
      this.#change(zone, false).then(
        () => true,
        (error: unknown) => {
          this.closed.set(zone, this.#warn(`${this.#pool} cannot use the zone ${zone}.`, error));
          return false;
        },
      );
    this.#opening.set(zone, opening);
    return opening;
  }

  /** Makes a zone the pool's home. Until that has worked, its launches find the zone by its machines. */
  async moveTo(zone: string): Promise<void> {
    await this.#change(zone, true).catch((error: unknown) =>
      this.#warn(
        `${this.#pool} is in ${zone} now, but that could not be recorded. Its next launch tries again.`,
        error,
      ),
    );
  }

  #change(zone: string, isMove: boolean): Promise<void> {
    const [run, pool, zoning] = [this.#run, this.#pool, this.#zoning];
    return inResolutionTurn(run, () =>
      followed(run, 'update', isMove ? `move ${pool} to ${zone}` : `open ${zone} for ${pool}`, async (watch) => {
        if (!zoning) throw new MusterError('invalid', 'Muster cannot choose zones on this cloud.');
        const resolution = await this.#patiently(() => zoning.open(run.cluster, { pool, zone, isMove }, watch));
        // The lock may be another operation's by now.
        run.lastSignal.throwIfAborted();
        await updateRecord(run, (record) => ({ ...record, resolution }));
      }),
    );
  }

  #patiently<T>(call: () => Promise<T>): Promise<T> {
    const { clock, signal, provider } = this.#run;
    const pauseMs = (round: number): number => backOff(provider.traits.pollMs, round + 1);
    return retry({ clock, signal, pauseMs, attempts: mostTries }, call, (error) => isTransient(toFault(error)));
  }

  /** Throws again what is not the cloud's answer. */
  #warn(lead: string, error: unknown): Fault {
    this.#run.signal.throwIfAborted();
    if (!(error instanceof MusterError) || error instanceof NotWriter || error.kind === 'store') throw error;
    const message = `${lead} ${error.message}`;
    this.#run.record({ type: 'warning', message });
    return { kind: error.kind, message };
  }
}
