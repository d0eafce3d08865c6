import { registry } from '../../../packages/core/src/app/registry.ts';
import type { Handover } from '../../../packages/core/src/engine/runner/detached.ts';
import { runOperation } from '../../../packages/core/src/engine/runner/operation.ts';
import type { Clock } from '../../../packages/core/src/base/clock.ts';
import { Clouds } from '../../../packages/core/src/engine/clouds.ts';
import type { Provider } from '../../../packages/core/src/cloud/contract.ts';
import type { Store } from '../../../packages/core/src/store/store.ts';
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
export function runMortally(
  { cloud, weather }: { cloud: TrueCloud; weather: Weather },
  store: Store,
  { id, journal, actor, runnerInput }: Handover,
  interruption?: Interruption,
): Promise<void> {
  const { clock } = cloud;
  // Its own, so that a dead runner can be collected.
  const never = new Promise<never>(() => undefined);
  journal.append({ type: 'started', pid: process.pid, actor });
  return new Promise((finished, broke) => {
    let [points, dead] = [0, false];
    let cancel = () => {};
    const halted = new Promise<any>(
      (resolve) => (cancel = () => resolve({ state: 'cancelled', message: 'cancelled.' })),
    );
    const pass = () => {
      if (++points !== interruption?.at) return;
      if (interruption.kind === 'cancel') return cancel();
      dead = true;
      finished();
    };
    const point = async () => (pass(), dead ? never : undefined);
    const mortal = <T extends object>(target: T, methods: string[]): T =>
      new Proxy(target, {
        get: (_, name: string) => {
          const member = (target as any)[name].bind(target);
          if (!methods.includes(name)) return member;
          return (...args: unknown[]) => {
            pass();
            if (!dead) member(...args);
            pass();
          };
        },
      });
    const workplace = {
      registry,
      store: new Proxy(store, {
        get: (_, name: string) =>
          name === 'clusters' || name === 'leases'
            ? mortal(store[name], ['put', 'delete', 'discard'])
            : ((store as any)[name].bind?.(store) ?? (store as any)[name]),
      }),
      clouds: cloudsOf(weather.over(cloud.providerFor(id), point), clock),
      connector: cloud.scheduler.connector(point),
      clock: {
        now: () => clock.now(),
        sleep: (ms: number, signal?: AbortSignal) => (dead ? never : clock.sleep(ms, signal)),
      },
    };
    runOperation(workplace, { id, journal: mortal(journal, ['append']), halted, runnerInput }).then(finished, broke);
  });
}
