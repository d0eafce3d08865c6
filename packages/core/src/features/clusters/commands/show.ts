import type { Handler } from '../../../engine/commands/command.ts';
import { findRecord, narrow } from '../../../engine/commands/lookup.ts';
import { clusterFields, clusterJson, nodeFields, nodeTable, poolTable } from '../../../engine/report/cluster.ts';
import { paragraph, spaced } from '../../../engine/report/layout.ts';
import { surveyCluster } from '../../../engine/watch/survey.ts';
import { parseTarget } from '../../../model/target.ts';
import { definitionOf } from '../../../providers/registry.ts';

export const show: Handler = async (session, { args: [word = ''] }) => {
  const target = parseTarget(word);
  const view = narrow(await surveyCluster(session, findRecord(session, target.cluster)), [target]);
  const { simulated } = definitionOf(view.provider);
  const now = session.clock.now();
  const named = view.nodes.filter((node) => node.name === target.name);
  const groups =
    named.length > 0
      ? named.map((node) => nodeFields(view.name, node, now))
      : [clusterFields(view, now), poolTable(view.pools), nodeTable(view.nodes, now)];
  const lines = spaced(...groups, simulated ? paragraph('This cluster is simulated.', 'faint') : []);
  return { kind: 'report', report: { json: clusterJson(view, simulated), lines, warnings: [], outcome: 'done' } };
};
