import type { Handler } from '../../../engine/commands/command.ts';
import { findRecord, narrow } from '../../../engine/commands/lookup.ts';
import { clusterFields, clusterJson, nodeFields, nodeTable, poolTable } from '../../../engine/report/cluster.ts';
import { filesystemTable } from '../../../engine/report/filesystems.ts';
import { paragraph, spaced } from '../../../engine/report/layout.ts';
import { surveyCluster } from '../../../engine/watch/survey.ts';
import { parseTarget } from '../../../model/target.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { imageAndTagFields, imageAndTagTable, withImagesAndTags } from '../images-and-tags.ts';

export const show: Handler = async (session, { args: [word = ''] }) => {
  const target = parseTarget(word);
  const record = findRecord(session, target.cluster);
  const surveyed = narrow(await surveyCluster(session, record), [target]);
  const view = { ...surveyed, nodes: await withImagesAndTags(session, record, surveyed.nodes) };
  const { simulated } = definitionOf(view.provider);
  const now = session.clock.now();
  const named = view.nodes.filter((node) => node.name === target.name);
  const groups =
    named.length > 0
      ? named.map((node) => nodeFields(view.name, node, now, imageAndTagFields(node)))
      : [
          clusterFields(view, now),
          poolTable(view.pools),
          filesystemTable(view.filesystems),
          nodeTable(view.nodes, now),
          imageAndTagTable(view.nodes),
        ];
  const lines = spaced(...groups, simulated ? paragraph('This cluster is simulated.', 'faint') : []);
  return { kind: 'report', report: { json: clusterJson(view, simulated), lines, warnings: [], outcome: 'done' } };
};
