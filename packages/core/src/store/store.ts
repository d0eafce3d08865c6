import { closeSync, constants, rmSync, statSync } from 'node:fs';
import * as z from 'zod';
import type { Clock } from '../base/clock.ts';
import { MusterError } from '../base/errors.ts';
import { type Cluster, clusterSchema } from '../model/cluster.ts';
import type { Operation } from '../model/operation.ts';
import { type Plan, planSchema } from '../model/plan.ts';
import { type Lease, leaseSchema } from '../model/policy.ts';
import { type RecordChange, recordChangeSchema } from '../model/record-change.ts';
import { isKey, Collection } from './collection.ts';
import { Folder, guarded, orAbsent } from './folder.ts';
import { storeFormat } from './format.ts';
import { JournalReader, JournalWriter, peek } from './journal.ts';
import { Ledgers } from './ledgers.ts';
import { acquire, type Holder, isHeld, lockCluster, requireUnlocked } from './lock.ts';
import { type Quote, quoteSchema } from './quotes.ts';

const stopRequestSchema = z.object({ state: z.enum(['cancelled', 'interrupted']), actor: z.string() });
export type StopRequest = z.infer<typeof stopRequestSchema>;

/** Everything that Muster keeps, and the only code that knows where. */
export class Store {
  readonly home: string;
  /** By name. Only the holder of a cluster's lock writes its record. */
  readonly clusters: Collection<Cluster>;
  /** These two by the id that a plan shares with its operation. */
  readonly plans: Collection<Plan>;
  /** A file and not a signal, since one user may cancel another's operation. */
  readonly stopRequests: Collection<StopRequest>;
  /** Saved by `--plan`, until they are applied. */
  readonly recordChanges: Collection<RecordChange>;
  /** By cluster id. They are apart from the records, so that one can be extended while its cluster is locked. */
  readonly leases: Collection<Lease>;
  /** The prices that clouds have given. Any of them may be deleted. */
  readonly quotes: Collection<Quote>;
  /** A known_hosts for each cluster, by its id. OpenSSH writes to them too. */
  readonly hostKeys: Folder;
  /** What each cluster was billed for, and when. They outlast everything else. */
  readonly ledgers: Ledgers;
  readonly #journals: Folder;
  readonly #locks: Folder;
  readonly #clock: Clock;

  constructor(home: string, clock: Clock) {
    this.home = home;
    this.clusters = new Collection(
      new Folder(home, 'clusters'),
      clusterSchema,
      (name) =>
        `Rebuild it from its cloud with \`muster adopt ${name} --cloud CLOUD\`, or drop it with \`muster forget ${name}\`.`,
    );
    this.recordChanges = new Collection(new Folder(home, 'amendments'), recordChangeSchema);
    this.leases = new Collection(
      new Folder(home, 'leases'),
      leaseSchema,
      () => 'Delete it, and set a new lease with `muster power on CLUSTER --for TIME`.',
    );
    this.plans = new Collection(new Folder(home, 'plans'), planSchema);
    this.stopRequests = new Collection(new Folder(home, 'stops'), stopRequestSchema);
    this.quotes = new Collection(new Folder(home, 'prices'), quoteSchema);
    this.hostKeys = new Folder(home, 'host-keys');
    this.ledgers = new Ledgers(new Folder(home, 'ledgers'));
    this.#journals = new Folder(home, 'journals');
    this.#locks = new Folder(home, 'locks');
    this.#clock = clock;
  }

  /** Whether this store has, or ever had, a record of the cluster. Its ledger is what outlasts the record. */
  hasHeld(clusterId: string): boolean {
    return this.ledgers.has(clusterId) || this.clusters.intact().some(({ id }) => id === clusterId);
  }

  /** Records that a front end keeps for itself. */
  collection<T>(owner: string, kind: string, schema: z.ZodType<T>): Collection<T> {
    return new Collection(new Folder(this.home, owner, kind), schema);
  }

  /** For a front end of which only one may run. The lock is held until the process ends. */
  async lockFor(owner: string): Promise<boolean> {
    return (await acquire(new Folder(this.home, owner), 'lock', 0, 3000, this.#clock)) !== null;
  }

  /** Returns the descriptor that holds the lock. */
  lockCluster(name: string, holder: Holder): Promise<number> {
    return lockCluster(this.#locks, name, holder, this.#clock);
  }

  /** For what several clusters share. Returns the descriptor that holds the lock, or null if patience ran out. */
  lockShared(name: string, patienceMs: number): Promise<number | null> {
    return acquire(this.#locks, `${name}.shared`, 0, patienceMs, this.#clock);
  }

  requireUnlocked(name: string): Promise<void> {
    return requireUnlocked(this.#locks, name, this.#clock);
  }

  /** Opens a journal and takes its lock, by which others can tell that its operation is alive. */
  async claimJournal(id: string): Promise<JournalWriter> {
    const fd = await acquire(this.#journals, `${id}.jsonl`, constants.O_APPEND, 2000, this.#clock);
    if (fd === null)
      throw new MusterError('busy', `Operation ${id} is running. Follow it with \`muster logs ${id} -f\`.`);
    this.#journals.sync();
    return this.journalWriter(id, fd);
  }

  journalWriter(id: string, fd: number): JournalWriter {
    return new JournalWriter(fd, this.#journalFile(id), this.#clock);
  }

  journalReader(id: string): JournalReader {
    return new JournalReader(id, this.#journalFile(id));
  }

  operation(id: string | null): Operation | null {
    return id !== null && isKey(id) ? this.journalReader(id).read() : null;
  }

  /** Whether a process holds its journal, as one does from before the operation writes its record. */
  isClaimed(id: string): boolean {
    return isHeld(this.#journalFile(id));
  }

  /** Quick for one that is not: its journal is read only if someone holds it. */
  isRunning(id: string): boolean {
    return this.isClaimed(id) && this.operation(id)?.state === 'running';
  }

  /** Changes whenever an operation starts or resumes, or a cluster comes or goes: each of those writes a record. */
  version(): string {
    const folder = new Folder(this.home, 'clusters').path;
    const changedAt = orAbsent(folder, () => statSync(folder).mtimeMs) ?? 0;
    // File times are coarse, so a folder that is still fresh could change unnoticed.
    return `${changedAt} ${Math.abs(Date.now() - changedAt) < 100}`;
  }

  /** Changes `version`, for an operation that writes no record. */
  touch(): void {
    const folder = new Folder(this.home, 'clusters');
    closeSync(folder.open('.touch', constants.O_WRONLY));
    rmSync(folder.file('.touch'), { force: true });
  }

  /** The most recently written first. */
  operationIds(): string[] {
    return this.journals().map(({ id }) => id);
  }

  /** As `operationIds`, with when each was last written. */
  journals(): { id: string; at: number }[] {
    return this.#journals
      .list('.jsonl')
      .map((id) => ({ id, at: statSync(this.#journalFile(id), { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
      .toSorted((a, b) => b.at - a.at);
  }

  /** Quicker than `operationIds`, for when their order does not matter. */
  appliedIds(): Set<string> {
    return new Set(this.#journals.list('.jsonl'));
  }

  /** Quicker than `operation`. */
  clusterOf(id: string): string | null {
    return peek(this.#journalFile(id))?.cluster ?? null;
  }

  /** Deletes all that is kept of an operation, unless it is running or a later release wrote it. */
  discardOperation(id: string): void {
    const file = this.#journalFile(id);
    if (isHeld(file) || (peek(file)?.format ?? 0) > storeFormat) return;
    // The journal goes last, since it is what keeps the plan from being applied again.
    this.plans.discard(id);
    this.stopRequests.discard(id);
    guarded(file, () => rmSync(file, { force: true }));
  }

  #journalFile(id: string): string {
    return this.#journals.file(`${id}.jsonl`);
  }
}
