import { type CloudSummary, plural } from '@muster/core';
import { bar } from '../../bar.ts';
import { layoutOf } from '../state/layout.ts';
import type { State } from '../state/state.ts';
import { clustersOf, sum, type NodeCounts } from '../state/tree.ts';
import { totalInBrief } from './rates.ts';
import { textWidth, widthOf } from './text.ts';
import { styled, type StyledLine, symbols } from './theme.ts';

// Text that the header, the tree and the map share.

/** What a pane's top edge takes, beside its title and its corner. */
const frameWidth = 12;

export function health({ asOf, faults }: CloudSummary): StyledLine {
  if (faults.length > 0) return [styled(symbols.failed, 'bad')];
  return [asOf === null ? styled(symbols.pending, 'busy') : styled(symbols.running, 'good')];
}

export function summary({ total, running, wrong }: NodeCounts, known = true): StyledLine {
  if (!known) return [styled(plural(total, 'node'), 'faint')];
  return [...bar({ total, done: running, failed: wrong }, 11, true), styled(` ${running}/${total} running`)];
}

export function fleetTitle(state: State, name: string): { title: StyledLine; corner: StyledLine } {
  const clusters = clustersOf(state.tree);
  const { running, total } = sum(clusters);
  const settings = [
    state.filter && `/${state.filter}`,
    state.sort !== 'name' && `by ${state.sort}`,
    state.marks.size > 0 && `${state.marks.size} marked`,
  ];
  const corner = settings.filter(Boolean).join(' · ');
  const title = [styled(name, 'strong'), styled(` (${clusters.length})  ${running}/${total} nodes running`, 'faint')];
  const room = layoutOf(state).width - widthOf(title) - textWidth(corner) - frameWidth;
  return {
    title: [...title, ...totalInBrief(state, room)],
    corner: corner ? [styled(corner, 'accent')] : [],
  };
}

export function noMatch({ filter }: State): StyledLine[] {
  return [[], [styled(`  Nothing matches ${filter}. Esc clears the filter.`, 'faint')]];
}
