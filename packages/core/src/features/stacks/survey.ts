import { listStacks, type StackInventory } from '../../cloud/stack-listing.ts';
import { requireAccount } from '../../engine/clouds.ts';
import { presentRate } from '../../engine/cost/standing.ts';
import type { CommandSession } from '../../engine/session.ts';
import { runningPlan, type Site } from '../../engine/watch/survey.ts';
import { unrecordedStacks } from '../../engine/watch/unadopted.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Deployment } from '../../model/inventory.ts';
import type { Stack } from '../../model/stack.ts';
import { type ClusterView, viewCluster } from '../../model/view.ts';
import { usersOf } from './uses.ts';

/** A stack with all that `stack ls` and `stack show` tell of it. */
export interface StackView {
  view: ClusterView;
  stack: Stack | undefined;
  /** Undefined if the cloud does not have it, or could not be asked. */
  deployment: Deployment | undefined;
  usedBy: string[];
}

async function viewStack(
  session: CommandSession,
  record: Cluster,
  inventory: StackInventory | null,
): Promise<StackView> {
  const view = viewCluster(record, inventory, await runningPlan(session, record));
  return {
    view: inventory ? { ...view, rate: await presentRate(session, record, inventory) } : view,
    stack: record.stack,
    deployment: inventory?.networks.find(({ clusterId }) => clusterId === record.id),
    usedBy: usersOf(session, record)
      .map(({ name }) => name)
      .filter(session.sees),
  };
}

export async function surveyStack(session: CommandSession, record: Cluster): Promise<StackView> {
  requireAccount(record, await (await session.clouds.open(record.cloud)).identify());
  return viewStack(session, record, await listStacks(await session.clouds.stacks(record.cloud), [record]));
}

/** A site's stacks, those that the store lacks too. What cannot be listed is told to `fail`, and its state is unknown. */
export async function surveyStacks(
  session: CommandSession,
  site: Site,
  fail: (error: unknown) => void,
): Promise<StackView[]> {
  const records = site.clusters.filter(({ stack }) => stack);
  try {
    const unrecorded = await unrecordedStacks(session, site);
    if (records.length + unrecorded.length === 0) return [];
    const account = await (await session.clouds.open(site.cloud)).identify();
    for (const record of records) requireAccount(record, account);
    const inventory = await listStacks(await session.clouds.stacks(site.cloud), [...records, ...unrecorded]);
    const unadopted = unrecorded.map(async (record) => {
      const stack = await viewStack(session, record, inventory);
      const adoptWith = `muster adopt ${record.name} --cloud ${site.cloud.name}`;
      return { ...stack, view: { ...stack.view, adopted: false, adoptWith } };
    });
    return await Promise.all([...records.map((record) => viewStack(session, record, inventory)), ...unadopted]);
  } catch (error) {
    fail(error);
    return Promise.all(records.map((record) => viewStack(session, record, null)));
  }
}
