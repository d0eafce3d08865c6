import {
  combineLatest,
  distinctUntilChanged,
  exhaustMap,
  filter,
  map,
  Observable,
  of,
  shareReplay,
  startWith,
  switchMap,
  timer,
} from 'rxjs';
import { toFault } from '../../../base/errors.ts';
import type { Session } from '../../../engine/session.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { hubSettings } from '../../../model/link.ts';
import { isClientOf } from '../members.ts';
import { type HubTunnels, surveyTunnels } from './tunnels.ts';

const tickMs = 1000;
// Each asking costs a listing and an SSH login.
const restMs = 30_000;

interface Watched {
  hub: Cluster;
  /** Differs once a peer has come, gone or been joined anew. */
  stamp: string;
}

/** The tunnels of each hub in the store, live. With no hub, it asks nobody. */
export function watchTunnels(session: Session): Observable<HubTunnels[]> {
  const readings = timer(0, tickMs).pipe(
    exhaustMap(hubsReader(session)),
    shareReplay({ bufferSize: 1, refCount: true }),
  );
  const idsOf = (hubs: Watched[]): string => hubs.map(({ hub }) => hub.id).join();
  return readings.pipe(
    distinctUntilChanged((a, b) => idsOf(a) === idsOf(b)),
    switchMap((hubs) => {
      const polls = hubs.map((first) =>
        pollHub(session, readings.pipe(map((now) => now.find(({ hub }) => hub.id === first.hub.id) ?? first))),
      );
      return polls.length > 0 ? combineLatest(polls) : of([]);
    }),
    map((answers) => answers.filter((answer) => answer !== null)),
  );
}

function hubsReader({ store, sees }: Session): () => Promise<Watched[]> {
  let seen: string | undefined;
  let hubs: Watched[] = [];
  return async () => {
    const version = await store.version();
    if (version === seen) return hubs;
    const records = (await store.clusters.snapshot()).intact();
    seen = version;
    hubs = records
      .filter((hub) => hubSettings(hub) && sees(hub.name) && (hub.link?.publicKey ?? hub.adoptedFrom))
      .map((hub) => {
        const members = [hub, ...records.filter((record) => isClientOf(record, hub))];
        return { hub, stamp: JSON.stringify(members.map(({ link, vpn }) => [link, vpn])) };
      });
    return hubs;
  };
}

function pollHub(session: Session, ticks: Observable<Watched>): Observable<HubTunnels | null> {
  let asked: string | undefined;
  let dueAt = 0;
  const ask = ({ hub, stamp }: Watched): Observable<HubTunnels> =>
    new Observable((subscriber) => {
      const leaving = new AbortController();
      asked = stamp;
      void surveyTunnels(session, hub, leaving.signal)
        .catch((error: unknown): HubTunnels => ({ hub: hub.name, fault: toFault(error), tunnels: [] }))
        .then((answer) => {
          dueAt = session.clock.now() + restMs;
          subscriber.next(answer);
          return subscriber.complete();
        });
      return () => leaving.abort();
    });
  return ticks.pipe(
    filter(({ stamp }) => stamp !== asked || session.clock.now() >= dueAt),
    exhaustMap(ask),
    startWith(null),
  );
}
