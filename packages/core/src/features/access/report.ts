import type { Fault } from '../../base/errors.ts';
import { plural } from '../../base/wording.ts';
import { paragraph, spaced, span } from '../../engine/report/layout.ts';
import type { Line, Report, Tone } from '../../engine/report/report.ts';
import type { NodeRef } from '../../model/cluster.ts';
import { formatNodes, nameOf } from '../../model/names.ts';

/** How a command went on one node. It has a code if it ran to its end, and otherwise an error. */
export interface NodeRun {
  cluster: string;
  node: NodeRef;
  code: number | null;
  stdout: string;
  stderr: string;
  truncated: boolean;
  error: Fault | null;
}

export function execReport(runs: readonly NodeRun[], mostBytes: number): Report {
  const alike = new Map<string, { first: NodeRun; nodes: NodeRef[] }>();
  for (const run of runs) {
    const key = JSON.stringify({ ...run, node: null });
    const group = alike.get(key) ?? { first: run, nodes: [] };
    group.nodes.push(run.node);
    alike.set(key, group);
  }
  // Failures come last, where they stay on the screen.
  const groups = [...alike.values()].toSorted((a, b) => Number(a.first.code !== 0) - Number(b.first.code !== 0));
  const succeeded = runs.filter(({ code }) => code === 0).length;
  const summary = `It succeeded on ${succeeded} of ${plural(runs.length, 'node')}.`;
  return {
    json: { nodes: runs.map(({ cluster, node, ...rest }) => ({ cluster, name: nameOf(node), ...rest })) },
    lines: spaced(...groups.map(({ first, nodes }) => describe(first, nodes, mostBytes))),
    warnings: succeeded < runs.length ? [summary] : [],
    outcome: succeeded === runs.length ? 'done' : succeeded > 0 ? 'partial' : 'failed',
  };
}

function describe(run: NodeRun, nodes: readonly NodeRef[], mostBytes: number): Line[] {
  const { cluster, code, stdout, stderr, truncated, error } = run;
  const names = formatNodes(nodes).replace(/^|(?<=, )/g, `${cluster}/`);
  return [
    [span(`${names}: `, 'strong'), span(code === null ? 'no exit code' : `exit ${code}`, code === 0 ? 'good' : 'bad')],
    ...indented(stdout, 'plain'),
    ...indented(stderr, 'busy'),
    ...indented(truncated ? `(Only the first ${mostBytes} bytes were kept.)` : '', 'faint'),
    ...indented(error?.message ?? '', 'bad'),
  ];
}

function indented(text: string, tone: Tone): Line[] {
  if (text === '') return [];
  return paragraph(`  ${text.replace(/\r?\n$/, '').replace(/\r?\n/g, '\n  ')}`, tone);
}
