import type { Cluster } from '../model/cluster.ts';
import type { Lease } from '../model/policy.ts';
import type { Inspection, StoredRecord } from './stored-record.ts';

/** A result that throws its error only at whoever asks for it. */
export type Deferred<T> = () => T;

export function deferred<T>(reading: Promise<T>): Promise<Deferred<T>> {
  return reading.then(
    (value) => () => value,
    (error: unknown) => () => {
      throw error;
    },
  );
}

/** A collection as it was at one time. What could not be read is an error only for a command that needs it. */
export class Records<T> {
  readonly #stored: Deferred<ReadonlyMap<string, Deferred<StoredRecord<T> | null>>>;

  constructor(stored: Deferred<ReadonlyMap<string, Deferred<StoredRecord<T> | null>>>) {
    this.#stored = stored;
  }

  keys(): string[] {
    return [...this.#stored().keys()];
  }

  get(key: string): T | null {
    return this.#find(key)?.get() ?? null;
  }

  inspect(key: string): Inspection<T> | null {
    return this.#find(key)?.inspect() ?? null;
  }

  /** Differs once the record does. It never throws. */
  digestOf(key: string): string | null {
    try {
      return this.#find(key)?.digest() ?? null;
    } catch {
      return null;
    }
  }

  /** Every record that is not damaged. */
  intact(): T[] {
    return this.keys().flatMap((key) => this.#find(key)?.intact() ?? []);
  }

  #find(key: string): StoredRecord<T> | null {
    return this.#stored().get(key)?.() ?? null;
  }
}

/** What the store wants of every cluster, read once. Journals, plans and ledgers are too large, and are read as needed. */
export interface Snapshot {
  clusters: Records<Cluster>;
  leases: Records<Lease>;
}

export function leaseOf({ leases }: Snapshot, cluster: Cluster): Lease | null {
  return leaseAsItApplies(leases.get(cluster.id), cluster);
}

/** A cluster is destroyed only if both its lease and its template say so, as they are written one after the other. */
export function leaseAsItApplies(lease: Lease | null, { template }: Cluster): Lease | null {
  return lease && (template.expires?.ending === 'destroy' ? lease : { ...lease, ending: 'off' });
}
