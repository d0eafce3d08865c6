import { nearest } from '../../../base/suggest.ts';
import type { Template } from '../../../model/template.ts';
import { inventoryOf } from './inventory.ts';
import { runPlaybook } from './process.ts';

const patienceMs = 15_000;

const oldModules =
  '\nElastiCluster had Ansible 2.9, with many modules that ansible-core lacks. Install the whole of ansible, or name the old ansible-playbook in setup.command (ansible_command).';

/** Each group has one host that stands for it, and this one is in none. */
const outsider = 'muster-host';
const standInFor = (group: string): string => `${outsider}-in-${group}`;

interface ListedPlay {
  pattern: string;
  hosts: Set<string>;
}

/** Has Ansible load a user's playbook and list its plays' hosts. That runs no task and connects to nothing. */
export async function rehearse(
  template: Template,
  playbook: string,
  otherwise = ', or pass --no-setup',
): Promise<{ faults: string[]; notes: string[] }> {
  const groups = [...new Set(template.pools.flatMap((pool) => pool.groups))].filter((group) => group !== 'all');
  const cluster = { name: template.name, id: '', template, wanted: [] };
  const plays: ListedPlay[] = [];
  const signal = AbortSignal.timeout(patienceMs);
  try {
    const { code, outputTail } = await runPlaybook({
      template,
      playbook,
      inventory: (output) => ({
        ...inventoryOf({ cluster, nodes: [], fresh: [], output, routeTo: () => ({ host: '', options: [] }) }),
        ...Object.fromEntries(groups.map((group) => [group, { hosts: [standInFor(group)] }])),
        ungrouped: { hosts: [outsider] },
      }),
      // A limit of the user's may name nodes, which are not there yet.
      flags: ['--list-hosts', '--limit=all'],
      signal,
      read(line) {
        const pattern = /^ {4}pattern: (.*)/.exec(line)?.[1];
        if (pattern !== undefined) plays.push({ pattern, hosts: new Set() });
        else if (line.startsWith(`      ${outsider}`)) plays.at(-1)?.hosts.add(line.trim());
      },
    });
    if (code === 0) return { faults: [], notes: plays.length > 0 ? notesOnUnplayed(groups, plays) : [] };
    // With no nodes yet, a sound playbook may name something that is not there.
    if (/undefined variable|is undefined|ERROR.*Could not match/.test(outputTail)) return { faults: [], notes: [] };
    const lacksModule = template.setup?.elasticluster && /resolve module/.test(outputTail);
    const fault = `setup.playbook: Ansible refuses ${playbook}. Fix it${otherwise}.\n${outputTail}${lacksModule ? oldModules : ''}`;
    return { faults: [fault], notes: [] };
  } catch (error) {
    if (signal.aborted) return { faults: [], notes: [] };
    throw error;
  }
}

function notesOnUnplayed(groups: readonly string[], plays: readonly ListedPlay[]): string[] {
  // A group that is only intersected or excluded is in a pattern, and one that a wildcard finds is in the hosts.
  const named = new Set(plays.flatMap(({ pattern }) => pattern.match(/[\w.-]+/g) ?? []));
  const selective = plays.filter(({ hosts }) => !hosts.has(outsider));
  return groups
    .filter((group) => !named.has(group) && !selective.some(({ hosts }) => hosts.has(standInFor(group))))
    .map((group) => {
      const meant = nearest(group, named);
      return `No play of the playbook names the group ${group} in its hosts.${meant ? ` Did you mean ${meant}?` : ''}`;
    });
}
