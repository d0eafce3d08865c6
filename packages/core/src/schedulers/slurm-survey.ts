import { addTo } from '../base/grouping.ts';
import { printable } from '../base/wording.ts';
import type { SchedulerNode } from './contract.ts';

/** `a[08-10,12],b` becomes a08, a09, a10, a12 and b. */
export function expandHostlist(hostlist: string): string[] {
  return (hostlist.match(/(?:[^,[]|\[[^\]]*\])+/g) ?? []).flatMap((item) => {
    const [, head, ranges, tail = ''] = /^([^[]*)\[([^\]]*)\](.*)$/.exec(item) ?? [];
    if (ranges === undefined) return item;
    return ranges.split(',').flatMap((range) => {
      const [first = '', last = first] = range.split('-');
      return Array.from({ length: Number(last) - Number(first) + 1 }, (_, index) =>
        expandHostlist(`${head}${String(Number(first) + index).padStart(first.length, '0')}${tail}`),
      ).flat();
    });
  });
}

/** Reads the output of `slurmScript`, after whatever a login prints. Null if it was cut short. */
export function parseSurvey(output: string): SchedulerNode[] | null {
  const lines = output.split('\n').map((line) => line.trim());
  const [members, jobs, end] = [lines.indexOf('[members]'), lines.indexOf('[jobs]'), lines.indexOf('[end]')];
  if (members < 0 || jobs < members || end < jobs) return null;
  const rows = (from: number, to: number): string[][] =>
    lines.slice(from + 1, to).flatMap((line) => (line ? [line.split('|')] : []));

  const work = new Map<string, string[]>();
  for (const [id, user, hostlist = ''] of rows(jobs, end)) {
    for (const name of expandHostlist(hostlist)) addTo(work, name, printable(`job ${id} (${user})`));
  }
  return rows(members, jobs).flatMap(([name = '', node, , state = '']): SchedulerNode[] => {
    if (state.startsWith('future')) return [];
    const occupied = /^(alloc|mix|comp|draining|failing)/.test(state);
    const holders = work.get(name) ?? (occupied ? ['a job that squeue does not show'] : []);
    const resting = /^(down|drain|fail|inval|unk|error)|\*/.test(state) ? 'down' : 'idle';
    const open = /^(idle|alloc|mix|comp|planned)[^*]*$/.test(state);
    return [
      {
        name: printable(name),
        node: node || null,
        state: holders.length > 0 ? 'busy' : resting,
        holders,
        ...(open && { open }),
      },
    ];
  });
}
