import type { DemoCluster } from '../../../packages/core/src/providers/demo/state.ts';
import type { TrueCloud } from './true-cloud.ts';

export interface Caller {
  cloud: TrueCloud;
  /** The operation whose runner calls. Null while a command is being planned. */
  operation: string | null;
}

function collection<T>(map: Map<string, T>, write: (key: string, value: T | null) => void) {
  return {
    get: (key: string) => map.get(key) ?? null,
    getMany: async () => [...map.values()],
    put: write,
    delete: (key: string) => write(key, null),
  };
}

const turns = new WeakMap<TrueCloud, Promise<unknown>>();

/** The bundle has this in place of the demo cloud's files, so that every write is seen, with who made it. */
export class DemoState {
  readonly images = collection(new Map(), () => undefined);
  readonly volumes;
  readonly filesystems;
  readonly backups;
  readonly #caller: Caller;

  constructor(_: string, caller: Caller) {
    const { cloud, operation } = caller;
    this.#caller = caller;
    this.volumes = collection(cloud.volumes, (key, volume) => cloud.writeVolume(operation, key, volume));
    this.filesystems = collection(cloud.filesystems, (key, stored) => cloud.writeFilesystem(operation, key, stored));
    this.backups = collection(cloud.backups, (key, backup) => cloud.writeBackup(operation, key, backup));
  }

  clusters(clusterId?: string): [string, DemoCluster][] {
    return [...this.#caller.cloud.holdings].filter(([id]) => (clusterId ?? id) === id);
  }

  async change(
    clusterId: string,
    edit: (holding: DemoCluster | null) => DemoCluster | null | Promise<DemoCluster | null>,
  ): Promise<DemoCluster | null> {
    const { cloud, operation } = this.#caller;
    return this.locked(async () =>
      cloud.writeHolding(operation, clusterId, await edit(cloud.holdings.get(clusterId) ?? null)),
    );
  }

  locked<T>(work: () => Promise<T>): Promise<T> {
    const { cloud } = this.#caller;
    const turn = (turns.get(cloud) ?? Promise.resolve()).then(work, work);
    turns.set(cloud, turn);
    return turn;
  }
}
