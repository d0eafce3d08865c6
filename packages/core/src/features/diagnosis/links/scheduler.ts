import { declaredDrain } from '../../../model/drain.ts';
import type { NodeService } from '../../../model/workload.ts';
import { usesBuiltIn } from '../../setup/index.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { type Check, type Link, ok, type Remark, unknown } from './link.ts';
import { asRoot, onFirst, onNodes, remedy, restarting, settingUp } from './remedies.ts';

/** Each daemon's process and unit, in the order in which they must start. */
const daemons = [
  { process: 'munged', unit: 'munge', groups: ['slurm_master', 'slurm_worker', 'slurm_submit'] },
  { process: 'slurmctld', unit: 'slurmctld', groups: ['slurm_master'] },
  { process: 'slurmd', unit: 'slurmd', groups: ['slurm_worker'] },
  { process: 'k3s', unit: 'k3s', groups: ['kubernetes_master', 'kubernetes_worker'], isOnlyBuiltIn: true },
];

/** As the role `spot` writes it. */
const spotNoticeReason = 'muster: spot notice';

export const scheduler: Link = {
  name: 'scheduler',
  check(evidence) {
    const { service, view } = evidence;
    // Whoever drained it may have stopped its daemon too.
    if (service?.drainedBy === 'person') return ofService(evidence, service);
    const [running, listed] = [ofDaemons(evidence), service ? ofService(evidence, service) : ofUnlisted(evidence)];
    const check = running?.status === 'broken' || listed?.status === 'ok' ? (running ?? listed) : (listed ?? running);
    if (check?.status !== 'broken' || view.operation === null) return check;
    return unknown(`${check.reason} An operation is running, and may be the cause.`);
  },
};

function ofDaemons(evidence: Evidence): Check {
  const { cluster, node, login, service, workload, isSimulated } = evidence;
  const groups = cluster.template.pools.find(({ name }) => name === node.pool)?.groups ?? [];
  const due = daemons.filter(
    (one) =>
      one.groups.some((group) => groups.includes(group)) && (!one.isOnlyBuiltIn || usesBuiltIn(cluster.template)),
  );
  if (due.length === 0 || isSimulated) return null;
  const facts = login.kind === 'answered' ? login.facts : null;
  if (!facts?.daemons) return unknown(login.kind === 'untried' ? login.reason : 'Its processes could not be listed.');
  const dead = due.filter(({ process }) => !facts.daemons?.includes(process));
  const [first] = dead;
  if (!first) return workload && 'fault' in workload ? unknown(workload.fault.message) : ok;
  const start = (unit: string): string => (facts.hasSystemd ? `systemctl restart ${unit}` : `service ${unit} start`);
  const purpose = `To start ${dead.length > 1 ? 'them' : 'it'}`;
  return {
    status: 'broken',
    reason: `${dead.map(({ process }) => process).join(' and ')} ${dead.length > 1 ? 'are' : 'is'} not running.`,
    remedies: [
      remedy(purpose, ...dead.map(({ unit }) => asRoot(start(unit)))),
      ...(service?.state === 'down' ? [restarting(evidence, 'repair', 'To restart the node')] : []),
      ...settingUp(evidence, purpose),
    ],
    inspect: onFirst('syslog', ` --unit ${first.unit}`),
  };
}

function ofService(evidence: Evidence, { state, reason, drainedBy }: NodeService): Check {
  const { cluster, node } = evidence;
  const why = reason ? ` (${reason})` : '';
  const undrain = remedy('To put it back to work', onNodes('undrain'));
  if (state === 'idle' || state === 'busy') return ok;
  if (drainedBy === 'person') return { status: 'note', reason: `A person has drained it${why}.`, remedies: [undrain] };
  if (drainedBy === 'scheduler')
    return { status: 'broken', reason: `The scheduler has drained it for a fault${why}.`, remedies: [undrain] };
  if (state === 'down')
    return {
      status: 'broken',
      reason: `The scheduler has marked it down${why}.`,
      remedies: [restarting(evidence, 'repair')],
      inspect: onFirst('syslog'),
    };
  if (reason?.startsWith(spotNoticeReason))
    return { status: 'note', reason: 'Its cloud is taking this spot machine back, so it takes no new jobs.' };
  if (node.id !== null && cluster.closed?.includes(node.id))
    return { status: 'note', reason: 'Its lease has ended, so it takes no new jobs.' };
  return {
    status: 'broken',
    reason: 'Muster drained it for an operation, and has not put it back to work.',
    remedies: [remedy('To do that', onNodes('power on'))],
  };
}

/** Null for a node that takes no jobs. */
function ofUnlisted(evidence: Evidence): Remark | null {
  const { cluster, node, workload } = evidence;
  const pool = cluster.template.pools.find(({ name }) => name === node.pool);
  const drain = pool && declaredDrain(pool);
  if (!drain || drain.kind === 'command') return null;
  if (!workload) return unknown('The scheduler was not asked.');
  if ('fault' in workload) return unknown(workload.fault.message);
  return { status: 'broken', reason: 'The scheduler does not list it.', remedies: settingUp(evidence, 'To add it') };
}
