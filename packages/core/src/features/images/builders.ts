import { MusterError } from '../../base/errors.ts';
import { findCluster } from '../../engine/commands/lookup.ts';
import { propose } from '../../engine/plan/propose.ts';
import { type Session, withSnapshot } from '../../engine/session.ts';
import { startOperation } from '../../engine/start.ts';
import type { Plan } from '../../model/plan.ts';
import { withPrivateValuesOf } from '../../model/private-values.ts';
import { narrows } from '../../model/setup.ts';
import type { Store } from '../../store/store.ts';
import { planDestroy } from '../clusters/index.ts';

/** The names of the builders that no operation is at work on. */
export async function abandonedBuilders(store: Store): Promise<string[]> {
  const clusters = await store.clusters.snapshot();
  const abandoned: string[] = [];
  for (const name of clusters.keys().filter((key) => key.startsWith('image-'))) {
    const record = clusters.inspect(name)?.record;
    if (record?.builds !== undefined && !(await store.isRunning(record.lastOperation))) abandoned.push(name);
  }
  return abandoned;
}

/** Starts an ordinary `destroy`, and returns its id. It is stale if a resumed build has got in between. */
export async function removeBuilder(session: Session, name: string): Promise<string> {
  const current = await withSnapshot(session);
  const proposal = await propose(current, findCluster(current, name), `destroy ${name}`, planDestroy);
  await startOperation(session, proposal);
  return proposal.plan.id;
}

/** An image's plan loses Ansible's arguments when its builder is removed, and a new builder needs them again. */
export function withBuilderArgs({ config }: Session, plan: Plan): Plan {
  const { cluster } = plan;
  if (!plan.image || !cluster.template.setup?.withheld) return plan;
  const local = config().templates.find(({ name }) => name === cluster.template.name);
  const template = withPrivateValuesOf(cluster.template, local);
  if (!template.setup?.withheld && !narrows(template.setup?.extraArgs ?? []))
    return { ...plan, cluster: { ...cluster, template } };
  throw new MusterError(
    'stale',
    `Operation ${plan.id} cannot be resumed: the setup.extra_args of ${template.name} have changed. Run \`muster ${plan.command}\` again.`,
  );
}
