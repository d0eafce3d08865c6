import type { Proposal } from '../apply/start.ts';
import type { Change } from '../model/plan.ts';
import { columns, paragraph, spaced, span } from './layout.ts';
import type { Line, Span } from './report.ts';

const signs: Record<Change['effect'], Span> = {
  add: { text: '+', tone: 'good' },
  remove: { text: '-', tone: 'bad' },
  change: { text: '~', tone: 'busy' },
  keep: { text: '=', tone: 'faint' },
};

export function describeProposal({ plan, resume }: Proposal): Line[] {
  const { cloud } = plan.cluster;
  const where = `on ${cloud.name} (${plan.simulated ? 'simulated' : cloud.provider})`;
  const notes = [...(resume ? ['What is done already is not done again.'] : []), ...plan.notes];
  return spaced(
    [[span(`${resume ? 'Resume' : 'Plan'}: ${plan.command}`, 'strong'), span(` ${where}`, 'faint')]],
    columns(
      plan.changes.map(({ effect, subject, text }) => [signs[effect], subject, text]),
      '  ',
    ),
    notes.flatMap((note) => paragraph(note, 'faint')),
  );
}

export function proposalJson({ plan }: Proposal): object {
  const { id, command, cluster, simulated, changes, notes, stages } = plan;
  return {
    id,
    command,
    cluster: cluster.name,
    cloud: cluster.cloud.name,
    simulated,
    changed: stages.length > 0,
    destroys: plan.destroys ?? false,
    changes,
    notes,
  };
}
