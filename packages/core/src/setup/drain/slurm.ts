import pLimit from 'p-limit';
import { MusterError } from '../../model/errors.ts';
import type { Node } from '../../model/view.ts';
import { printable } from '../../model/wording.ts';
import type { Member, Scheduler, Surroundings } from './contract.ts';
import { type Action, slurmScript } from './slurm-script.ts';
import { parseSurvey } from './slurm-survey.ts';

export function openSlurm(surroundings: Surroundings): Scheduler {
  // `holders` drains too, so an `undo` must not overtake one whose caller has stopped waiting for it.
  const inTurn = pLimit(1);
  const ask = (chosen: readonly Node[], ...actions: Action[]): Promise<Member[]> =>
    inTurn(() => survey(surroundings, chosen, actions));
  const tell =
    (action: Action) =>
    async (nodes: readonly Node[]): Promise<void> => {
      await ask(nodes, action);
    };
  return {
    pollMs: 3000,
    members: () => ask([], 'jobs'),
    begin: tell('drain'),
    // Someone may have resumed a node meanwhile. Jobs are listed after the drain, so none can land unseen.
    async holders(nodes) {
      const names = new Set(nodes.map(({ name }) => name));
      const held = new Map<string, string[]>();
      for (const { node, holders } of await ask(nodes, 'drain', 'jobs')) {
        if (node !== null && names.has(node) && holders.length > 0)
          held.set(node, [...(held.get(node) ?? []), ...holders]);
      }
      return held;
    },
    undo: tell('resume'),
    forget: tell('forget'),
  };
}

async function survey(
  { cluster, nodes, reach, signal }: Surroundings,
  chosen: readonly Node[],
  actions: readonly Action[],
): Promise<Member[]> {
  const pools = cluster.template.pools.filter(({ groups }) => groups.includes('slurm_master'));
  const controller = nodes.find(
    ({ pool, state, stray }) => state === 'running' && !stray && pools.some(({ name }) => name === pool),
  );
  const way = await reach();
  const host = controller ?? way.door;
  if (host?.state !== 'running')
    throw new MusterError('unavailable', `${cluster.name} has no running node on which to ask Slurm.`);

  const { code, stdout, stderr } = await way.run(host, 'sh', { signal, input: slurmScript(nodes, chosen, actions) });
  const members = code === 0 ? parseSurvey(stdout) : null;
  if (members) return actions.includes('jobs') ? recognised(members, cluster.name) : members;
  const cause = stderr.trim().split('\n').at(-1) || `It ended with code ${code} and no answer.`;
  throw new MusterError('unavailable', `Slurm failed on ${host.name}: ${printable(cause).replace(/\.?$/, '.')}`);
}

/** If no node can be matched, every node would look idle, whatever runs on it. */
function recognised(members: Member[], cluster: string): Member[] {
  const busy = members.find(({ state }) => state === 'busy');
  if (!busy || members.some(({ node }) => node !== null)) return members;
  throw new MusterError(
    'config',
    `Slurm runs jobs on ${busy.name}, and knows none of ${cluster}'s nodes by name or address. ` +
      "In slurm.conf, give each node Muster's name for it, or its private address as NodeAddr.",
  );
}
