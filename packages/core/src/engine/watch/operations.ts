import { defer, distinctUntilChanged, exhaustMap, map, type Observable, takeWhile, timer } from 'rxjs';
import { MusterError } from '../../base/errors.ts';
import type { StampedEntry } from '../../model/journal.ts';
import type { Operation } from '../../model/operation.ts';
import type { JournalReader } from '../../store/journal.ts';
import type { Session } from '../session.ts';

export interface OperationEvent {
  operation: Operation;
  /** The journal's lines since the last event: stack events, progress, failures and the rest. */
  entries: StampedEntry[];
}

/** One operation from its first line, whoever runs it. Completes when it ends, by a crash too. */
export function followOperation({ store }: Session, id: string): Observable<OperationEvent> {
  return defer(() => {
    const reader = store.journalReader(id);
    let sent = 0;
    return timer(0, 50).pipe(
      exhaustMap(() => reader.read()),
      distinctUntilChanged(),
      map((operation) => {
        if (!operation) throw new MusterError('store', `The journal of operation ${id} is gone from ${store.home}.`);
        const entries = reader.entries.slice(sent);
        sent += entries.length;
        return { operation, entries };
      }),
      takeWhile(({ operation }) => operation.state === 'running', true),
    );
  });
}

export function newestFirst(a: Operation, b: Operation): number {
  return b.openedAt - a.openedAt;
}

const mostWatched = 100;

/** The latest operations, newest first, each time that one of them changes. */
export function watchOperations({ store, sees }: Session): Observable<Operation[]> {
  return defer(() => {
    let known = new Map<string, { reader: JournalReader; operation: Operation | null }>();
    let version: string | undefined;
    return timer(0, 500).pipe(
      exhaustMap(async () => {
        const before = version;
        version = await store.version();
        if (version !== before) {
          const ids = (await store.operationIds()).slice(0, mostWatched);
          known = new Map(ids.map((id) => [id, known.get(id) ?? { reader: store.journalReader(id), operation: null }]));
        }
        for (const item of known.values()) {
          if (version !== before || item.operation?.state === 'running') item.operation = await readOrSkip(item.reader);
        }
        return [...known.values()].flatMap(({ operation }) =>
          operation && sees(operation.cluster) ? [operation] : [],
        );
      }),
      map((operations) => operations.toSorted(newestFirst)),
      distinctUntilChanged((a, b) => a.length === b.length && a.every((operation, index) => operation === b[index])),
    );
  });
}

/** One journal that cannot be read must not hide the others. `muster logs` says what is wrong with it. */
export function readOrSkip(reader: JournalReader): Promise<Operation | null> {
  return reader.read().catch(() => null);
}
