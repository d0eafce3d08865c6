import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runOperation } from '../../packages/core/src/apply/operation.ts';
import { instantSession, perform } from '../../packages/core/src/demo/instant-session.ts';
import { VirtualClock } from '../../packages/core/src/demo/virtual-clock.ts';
import { MusterError } from '../../packages/core/src/model/errors.ts';
import { Clouds } from '../../packages/core/src/providers/clouds.ts';
import type { Provider } from '../../packages/core/src/providers/contract.ts';
import { DemoProvider } from '../../packages/core/src/providers/demo/provider.ts';
import { openSession, type Session } from '../../packages/core/src/session.ts';
import type { Dice } from './dice.ts';
import { Weather } from './weather.ts';

const config = `{clouds: {sim: {provider: demo}}, templates: {lab: {cloud: sim, image: i, pools: {
  login: {count: 1, size: small}, compute: {count: 3, required: 1, size: [large, medium]}}}}}`;

const never = new Promise<never>(() => undefined);

/** What befalls a runner at its so-manieth cloud call or journal write. */
export interface Mishap {
  kind: 'crash' | 'cancel';
  at: number;
}

/** The real commands, store and runner on the demo cloud, beside someone else's cluster of the same name. */
export class Lab {
  readonly clock = new VirtualClock(1_800_000_000_000);
  readonly weather: Weather;
  /** The cloud as it truly is. */
  readonly cloud: DemoProvider;
  readonly session: Session;
  readonly neighbour: Session;

  constructor(folder: string, dice: Dice) {
    mkdirSync(folder);
    const namedConfig = join(folder, 'muster.yaml');
    writeFileSync(namedConfig, config);
    this.weather = new Weather(dice, this.clock);
    this.cloud = new DemoProvider({ name: 'sim', provider: 'demo', settings: {} }, { home: folder, clock: this.clock });
    const open = (name: string) => {
      const session = openSession({
        actor: name,
        runnerScript: '',
        locations: { home: join(folder, name), namedConfig, usualConfigs: [] },
      });
      const clouds = this.#cloudsOf(this.weather.over(this.cloud));
      return instantSession({ ...session, allowsNamesakes: true }, this.clock, clouds);
    };
    [this.session, this.neighbour] = [open('ours'), open('theirs')];
  }

  #cloudsOf(provider: Provider): Clouds {
    return Object.assign(new Clouds({ home: '', clock: this.clock }), { open: async () => provider });
  }

  /** Returns how the command ended: an operation's state, `unchanged`, or `refused`. */
  async run(line: string, mishap?: Mishap): Promise<string> {
    const session: Session = { ...this.session, launchRunner: (handover) => this.#runner(handover, mishap) };
    try {
      const [id] = await perform(session, line);
      // A call that had left before a crash still arrives.
      if (mishap) await this.clock.sleep(100);
      return id === undefined ? 'unchanged' : session.store.operation(id)!.state;
    } catch (error) {
      if (error instanceof MusterError) return 'refused';
      throw error;
    }
  }

  /** After a crash nothing that the runner does has any effect, and nothing that it waits for comes. */
  #runner({ id, journal, actor }: Parameters<Session['launchRunner']>[0], mishap?: Mishap): Promise<void> {
    journal.append({ type: 'started', pid: process.pid, actor });
    return new Promise((finished, broke) => {
      let [points, dead] = [0, false];
      let cancel = () => {};
      const halted = new Promise<any>(
        (resolve) => (cancel = () => resolve({ state: 'cancelled', message: 'cancelled.' })),
      );
      const pass = () => {
        if (++points !== mishap?.at) return;
        if (mishap.kind === 'cancel') return cancel();
        dead = true;
        finished();
      };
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
      const { store } = this.session;
      const workplace = {
        store: new Proxy(store, {
          get: (_, name: string) =>
            name === 'clusters'
              ? mortal(store.clusters, ['put', 'delete'])
              : ((store as any)[name].bind?.(store) ?? (store as any)[name]),
        }),
        clouds: this.#cloudsOf(this.weather.over(this.cloud, async () => (pass(), dead ? never : undefined))),
        clock: {
          now: () => this.clock.now(),
          sleep: (ms: number, signal?: AbortSignal) => (dead ? never : this.clock.sleep(ms, signal)),
        },
      };
      runOperation(workplace, { id, journal: mortal(journal, ['append']), halted }).then(finished, broke);
    });
  }
}
