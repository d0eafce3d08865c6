import { hubOf, membersOf } from '../features/gateways/members.ts';
import { runsAnsible } from '../features/setup/plan/setup.ts';
import { secretValuesOf } from '../features/setup/secret-vars.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Plan } from '../model/plan.ts';
import type { Param } from '../model/stack.ts';
import { secretFor, withCurrentCloud } from './clouds.ts';
import type { RunnerInput } from './runner/runner-input.ts';
import type { Session } from './session.ts';
import { stale } from './stale.ts';

/** The parts of a runner's parcel that may be lacking, and so are sought before anything is written. */
export async function gather(
  session: Session,
  plan: Plan,
  cluster: Cluster,
  typedSecrets?: Param[],
): Promise<RunnerInput> {
  return {
    request: await requestOf(session, plan, cluster, typedSecrets),
    secretValues: runsAnsible(plan) ? secretValuesOf(cluster.template, session.config().secrets) : undefined,
    cloudSecret: secretFor(cluster.cloud, session.config()),
  };
}

export function neighboursOf(
  { store, config, sees }: Session,
  cluster: Cluster,
): Pick<RunnerInput, 'linkedClouds' | 'unseen'> {
  const hub = hubOf(store, cluster);
  if (!hub) return {};
  const { clients } = membersOf(store, hub);
  const linkedClouds = [cluster, hub, ...clients].map((member) => {
    const { cloud } = withCurrentCloud(member, config().clouds);
    return { cloud, secret: secretFor(cloud, config()) };
  });
  return { linkedClouds, unseen: clients.flatMap(({ name }) => (sees(name) ? [] : name)) };
}

async function requestOf(
  session: Session,
  plan: Plan,
  cluster: Cluster,
  typedSecrets?: Param[],
): Promise<RunnerInput['request']> {
  if (!plan.stages.flat().some(({ kind }) => kind === 'deploy')) return undefined;
  const { recompose } = await import('../features/stacks/compose.ts');
  const request = await recompose({ ...session, sees: () => true }, cluster, typedSecrets);
  if (request) return request;
  throw stale(
    plan,
    `Plan ${plan.id} is stale: its template, or an output that it takes, has changed since it was made.`,
  );
}
