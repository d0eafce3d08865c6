import { allEnded } from '../../base/promises.ts';
import type { Session } from '../../engine/session.ts';
import { abandonedBuilders, removeBuilder } from './builders.ts';
import { buildsOf } from './prebuild/builder.ts';
import { sweepScratch } from './scratch.ts';

const pausesMs = [500, 2000, 15_000, 60_000, 300_000, 900_000, 1_800_000];

/** Removes the builders and the scratch files of an operation whose runner has ended. */
export async function clearUpAfter(session: Session, id: string): Promise<void> {
  const { store } = session;
  const plan = (await store.plans.inspect(id))?.record;
  const prebuilders = plan ? buildsOf(plan).map(({ cluster }) => cluster.name) : [];
  const names = prebuilders.length > 0 ? prebuilders : [(await store.clusterOf(id)) ?? ''];
  await allEnded(names.map((name) => clearUp(session, name)));
}

async function clearUp(session: Session, name: string): Promise<void> {
  const { store, clock } = session;
  const builder = (await store.clusters.get(name))?.id;
  const isLeft = async (): Promise<boolean> =>
    builder !== undefined && (await store.clusters.get(name))?.id === builder;
  for (const pauseMs of pausesMs) {
    // The first pause lets the kernel free the runner's locks.
    await clock.sleep(pauseMs);
    if ((await abandonedBuilders(store)).includes(name)) {
      const removal = await removeBuilder(session, name).catch(() => null);
      if (removal !== null) while (await store.isRunning(removal)) await clock.sleep(500);
    }
    if (pauseMs === pausesMs[0]) await sweepScratch(store);
    if (!(await isLeft())) return;
  }
}
