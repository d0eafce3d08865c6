import type { ReactElement } from 'react';
import { layoutOf, rowsInSight, troubleRows } from '../state/layout.ts';
import { cursorIndex, rowsOf, shownTree } from '../state/rows.ts';
import type { State } from '../state/state.ts';
import { clustersOf, type TreeItem, poolsOf } from '../state/tree.ts';
import { columnsFor, headingOf } from './node-cells.ts';
import { Pane } from './pane.tsx';
import { Spans, textRows } from './spans.tsx';
import { fleetTitle, noMatch } from './summaries.ts';
import { textWidth } from './text.ts';
import { styled } from './theme.ts';
import { stateWidth, treeRow } from './tree-row.tsx';

export function TreePane({ state }: { state: State }): ReactElement {
  const { width, height } = layoutOf(state);
  const inner = width - 4;
  const rows = rowsOf(state);
  const nameWidth = Math.min(Math.floor(inner * 0.45), longestName(state) + 2);
  const columns = columnsFor(state, inner - nameWidth - stateWidth);
  const page = rowsInSight(state);
  const unlisted = state.tree.filter(({ summary }) => summary.faults.length > 0 || summary.asOf === null);
  const stale = unlisted.flatMap((cloud) => cloud.children.map(({ key }) => key));
  const at = cursorIndex(state);

  const heading = '  NAME'.padEnd(nameWidth) + 'STATE'.padEnd(stateWidth) + headingOf(columns);
  // The rows above the selection may have scrolled away, and every cluster has a compute001.
  const place = `${at < 0 ? '-' : at + 1}/${rows.length}`;
  const crumbs = crumbsOf(state, rows[at]);
  const foot =
    rows.length > page
      ? [styled(crumbs && crumbs.length + place.length + 4 <= inner ? `${crumbs}  ${place}` : place, 'faint')]
      : [];
  return (
    <Pane width={width} height={height} {...fleetTitle(state, 'Clusters')} foot={foot} bottom={troubleRows(state)}>
      <Spans spans={[styled(heading, 'faint')]} />
      {rows.slice(state.top, state.top + page).map((item, index) =>
        treeRow(state, item, {
          width: inner,
          nameWidth,
          columns,
          isCursor: state.top + index === at,
          isStale: stale.some((key) => item.key.startsWith(key)),
        }),
      )}
      {shownTree(state).length === 0 && textRows(noMatch(state))}
    </Pane>
  );
}

/** With its indent. A pool's last node has the longest number. */
function longestName(state: State): number {
  const longest = [
    ...poolsOf(state.tree).map(({ name, children }) => 7 + textWidth(children.at(-1)?.node.name ?? name)),
    ...poolsOf(state.tree).flatMap(
      ({ children }) => children.at(-1)?.node.volumes?.map(({ name }) => 8 + textWidth(name)) ?? [],
    ),
    ...clustersOf(state.tree).flatMap(({ cluster, filesystems }) => [
      5 + cluster.length,
      ...filesystems.map(({ volume }) => 7 + textWidth(volume.name)),
    ]),
  ];
  return Math.max(17, ...longest, ...state.tree.map(({ summary }) => 4 + summary.name.length));
}

/** The names of the cloud and the cluster that an item lies in. */
function crumbsOf({ tree }: State, item: TreeItem | undefined): string {
  if (!item || item.kind === 'cloud') return '';
  const cloud = tree.find(({ children }) => children.some(({ cluster }) => cluster === item.cluster));
  return `${cloud?.summary.name} · ${item.cluster}`;
}
