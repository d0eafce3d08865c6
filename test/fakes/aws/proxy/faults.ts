import type { Market } from '../../../../packages/core/src/model/placement.ts';
import { CallFaults } from '../../../support/faults.ts';
import type { Reservation } from './placement.ts';
import { Buckets } from './user-stack-buckets.ts';

export type { When } from '../../../support/faults.ts';

/** What is left out stands for any. */
interface Source {
  zone?: string;
  market?: Market;
  type?: string;
}

/** The switches of the test AWS. An action is a name such as `RunInstances`. */
export class Faults extends CallFaults {
  /** While true, no stack gets any further. */
  stacksHeld = false;
  /** While true, a user's stack that fails cannot be rolled back. */
  rollbacksFail = false;
  /** The templates of nested stacks, by URL. */
  readonly templates = new Map<string, string>();
  /** S3, by the names of its buckets. */
  readonly s3 = new Buckets();
  /** How often EBS changes one volume. `clear` leaves it. */
  mostVolumeChanges = 4;
  /** While true, a changed volume never gets past `optimizing`. */
  volumesKeepOptimizing = false;
  /** While set, a change to a volume is taken, and then fails with these words. */
  volumeChangeFailure: string | undefined;
  /** While true, every instance has the launch index 0, as on some servers that speak EC2's API. */
  equalLaunchIndexes = false;
  /** The types whose launch is accepted, and whose instances EC2 then terminates for lack of capacity. */
  readonly lateShortages = new Set<string>();
  /** The account's Capacity Reservations, by id. */
  readonly reservations = new Map<string, Reservation>();
  offers: (Source & { left: number })[] = [];
  #stackFailure: { type: string; reason: string } | undefined;

  /** The next stack fails at its first resource of this type, and rolls back. */
  failStack(type: string, reason: string): void {
    this.#stackFailure = { type, reason };
  }

  /** Only this many more instances can be launched from there. */
  offer({ zone, market, type }: Source, left: number): void {
    const others = this.offers.filter((old) => old.zone !== zone || old.market !== market || old.type !== type);
    this.offers = [...others, { zone, market, type, left }];
  }

  override clear(): void {
    super.clear();
    this.offers = [];
    this.reservations.clear();
    this.stacksHeld = false;
    this.rollbacksFail = false;
    this.equalLaunchIndexes = false;
    this.volumesKeepOptimizing = false;
    this.volumeChangeFailure = undefined;
    this.lateShortages.clear();
    this.templates.clear();
    this.s3.clear();
    this.#stackFailure = undefined;
  }

  takeStackFailure(type?: string) {
    const failure = this.#stackFailure;
    if (type !== undefined && type !== failure?.type) return undefined;
    this.#stackFailure = undefined;
    return failure;
  }
}
