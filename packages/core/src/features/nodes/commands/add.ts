import { parseCidr } from '../../../base/cidr.ts';
import { MusterError } from '../../../base/errors.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { lineOf } from '../../../engine/commands/line.ts';
import { findCluster } from '../../../engine/commands/lookup.ts';
import { planOptionsOf, extendedPlan } from '../../../engine/plan/extend.ts';
import { requireLaunchable } from '../../../engine/plan/launchable.ts';
import { propose } from '../../../engine/plan/propose.ts';
import { noSuchPool, parseTarget } from '../../../model/target.ts';
import { sizeFlagOf } from '../../sizes/index.ts';
import { addedBefore, planAdd } from '../plan/add.ts';

export const add: Handler = async (session, input) => {
  const { args, values, switches } = input;
  const target = parseTarget(args[0] ?? '');
  const cluster = findCluster(session, target.cluster);
  const pools = cluster.template.pools.map(({ name }) => name);
  if (target.name === null || target.numbers)
    throw new MusterError('usage', `Name the pool to add to, as in ${cluster.name}/${pools.at(-1) ?? 'POOL'}.`);
  const pool = target.name;
  if (!pools.includes(pool)) throw noSuchPool(cluster.name, pool, pools);
  const [name, ip, size] = [values.get('name'), values.get('ip'), sizeFlagOf(input)];
  if (ip !== undefined && !parseCidr(`${ip}/32`))
    throw new MusterError('usage', `--ip ${ip} is not an IPv4 address. Write it like 10.0.0.25.`);

  const command = lineOf('add', input, ['name', 'ip', 'size', 'no-setup']);
  const proposal = await propose(session, cluster, command, async (facts) => {
    const editing = [name, ip, size].some(Boolean) ? await session.clouds.editing(cluster.cloud) : null;
    const sized =
      editing && size !== undefined ? { size, type: await editing.typeFor(cluster, pool, size) } : undefined;
    const addition = { pool, name, ip, sized };
    const draft = await extendedPlan(session, facts, planOptionsOf(switches, false), (known) =>
      requireLaunchable(planAdd(known, addition)),
    );
    if (ip !== undefined && !addedBefore(facts, addition)) await editing?.checkAddress(cluster, pool, ip);
    return draft;
  });
  return { kind: 'proposals', proposals: [proposal], warnings: [] };
};
