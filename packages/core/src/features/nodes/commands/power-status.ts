import type { Handler } from '../../../engine/commands/command.ts';
import { findTargets, narrow } from '../../../engine/commands/lookup.ts';
import { columns, paragraph, span } from '../../../engine/report/layout.ts';
import { stateTones } from '../../../engine/report/states.ts';
import { surveyCluster } from '../../../engine/watch/survey.ts';
import type { NodeState } from '../../../model/node.ts';

const powerOf: Record<NodeState, 'ON' | 'OFF' | 'UNKNOWN'> = {
  running: 'ON',
  pending: 'ON',
  stopping: 'OFF',
  stopped: 'OFF',
  deleting: 'OFF',
  failed: 'OFF',
  missing: 'OFF',
  unknown: 'UNKNOWN',
};

export const powerStatus: Handler = async (session, { args }) => {
  const views = await Promise.all(
    findTargets(session, args).map(async ({ cluster, targets }) =>
      narrow(await surveyCluster(session, cluster), targets),
    ),
  );
  const nodes = views.flatMap((view) =>
    view.nodes.map(({ name, state, stillBilled }) => ({
      cluster: view.name,
      name,
      power: powerOf[state],
      state,
      stillBilled,
    })),
  );
  const rows = nodes.map(({ cluster, name, power, state, stillBilled }) => [
    `${cluster}/${name}`,
    span(power, stateTones[state]),
    span(stillBilled ? '(still billed)' : state === 'running' || state === 'stopped' ? '' : `(${state})`, 'faint'),
  ]);
  return {
    kind: 'report',
    report: {
      json: { nodes },
      lines: rows.length > 0 ? columns(rows) : paragraph('No nodes.'),
      warnings: [],
      outcome: 'done',
    },
  };
};
