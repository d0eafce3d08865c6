import { MusterError } from '../../../base/errors.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { findCluster } from '../../../engine/commands/lookup.ts';
import { extendedPlan, planOptionsOf } from '../../../engine/plan/extend.ts';
import { propose } from '../../../engine/plan/propose.ts';
import { formatProblem, problemsOf } from '../../../model/config.ts';
import { requireLocalValues } from '../../../model/local-keys.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { withChecks } from '../plan/extend.ts';
import { planSetup, withWaking } from '../plan/setup.ts';
import { withUnmounting } from '../plan/unmount.ts';

export const setup: Handler = async (session, { args: [name = ''], lists }) => {
  const cluster = findCluster(session, name);
  if (definitionOf(cluster.cloud.provider).simulated)
    throw new MusterError('refused', `${name} is simulated, so it has no machines to set up.`);
  const config = session.config();
  // Running the old template would look as if the edit had been tried.
  const problems = problemsOf(config, 'templates', cluster.template.name);
  if (problems.length > 0) throw new MusterError('config', problems.map(formatProblem).join('\n'));
  const edited = config.templates.find(
    ({ name, cloud }) => name === cluster.template.name && cloud === cluster.cloud.name,
  );
  // Taking the config's template would drop, for the whole team, whatever that lacks.
  requireLocalValues(cluster.template, edited ? 'anything' : 'setup');
  const proposal = await propose(session, cluster, `setup ${name}`, async (facts) => {
    // A resume.yml that failed has left its nodes drained, and sent the user here.
    const planned = withUnmounting(planSetup(facts, edited, lists.get('ansible-arg')), facts, true);
    const draft = withWaking(planned, facts, false);
    const options = { ...planOptionsOf(new Set(), true), thorough: true };
    return withChecks(session, await extendedPlan(session, facts, options, () => draft, ['network', 'access']));
  });
  return { kind: 'proposals', proposals: [proposal], warnings: [] };
};
