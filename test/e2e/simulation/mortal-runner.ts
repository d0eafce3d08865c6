import { registry } from '../../../packages/core/src/app/registry.ts';
import type { RunnerLaunch } from '../../../packages/core/src/engine/runner/detached.ts';
import { runOperation } from '../../../packages/core/src/engine/runner/operation.ts';
import type { Clock } from '../../../packages/core/src/base/clock.ts';
import { Clouds } from '../../../packages/core/src/engine/clouds.ts';
import type { Provider } from '../../../packages/core/src/cloud/contract.ts';
import { JournalWriter } from '../../../packages/core/src/store/journal.ts';
import { Store } from '../../../packages/core/src/store/store.ts';
import type { TrueCloud } from './true-cloud.ts';
import type { Weather } from './weather.ts';

/** What befalls a runner at its so-manieth call or write. */
export interface Interruption {
  kind: 'crash' | 'cancel';
  at: number;
}

export function cloudsOf(provider: Provider, clock: Clock): Clouds {
  return Object.assign(new Clouds({ home: '', clock }), { open: async () => provider });
}

/** After a crash nothing that the runner does has any effect, and nothing that it waits for comes. */
export async function runMortally(
  { cloud, weather }: { cloud: TrueCloud; weather: Weather },
  store: Store,
  { id, journal, actor, runnerInput }: RunnerLaunch,
  interruption?: Interruption,
): Promise<void> {
  const { clock } = cloud;
  // Its own, so that a dead runner can be collected.
  const never = new Promise<never>(() => undefined);
  await journal.append({ type: 'started', pid: process.pid, actor });
  return new Promise((finished, broke) => {
    let [points, dead] = [0, false];
    let cancel = () => {};
    const stopRequested = new Promise<any>(
      (resolve) => (cancel = () => resolve({ state: 'cancelled', message: 'cancelled.' })),
    );
    const pass = () => {
      if (++points !== interruption?.at) return;
      if (interruption.kind === 'cancel') return cancel();
      dead = true;
      finished();
    };
    const point = async () => (pass(), dead ? never : undefined);
    /** Writes of records, leases and the journal are points. */
    const mortal = <T extends object>(target: T, isPoint: (key: string) => boolean): T => {
      const copy = Object.create(target);
      for (const name of ['put', 'delete', 'append'])
        copy[name] = async (key: string, ...rest: unknown[]) => {
          if (isPoint(key)) pass();
          if (!dead) await (target as any)[name](key, ...rest);
          if (isPoint(key)) pass();
          if (dead) return never;
        };
      return Object.assign(copy, { lock: (...args: unknown[]) => (dead ? never : (target as any).lock(...args)) });
    };
    const workplace = {
      registry,
      store: new Store(store.home, clock, {
        schemas: registry.schemas,
        backend: mortal(store.backend, (key) => /^(clusters|leases)\//.test(key)),
      }),
      clouds: cloudsOf(weather.over(cloud.providerFor(id), point), clock),
      connector: cloud.scheduler.connector(point),
      clock: {
        now: () => clock.now(),
        sleep: (ms: number, signal?: AbortSignal) => (dead ? never : clock.sleep(ms, signal)),
      },
    };
    runOperation(workplace, {
      id,
      journal: new JournalWriter(
        mortal(journal.lock, () => true),
        clock,
      ),
      stopRequested,
      runnerInput,
    }).then(finished, broke);
  });
}
