import type { Deployment, Machine, StackMachine } from '../model/inventory.ts';

const ungrouped = 'machines';

/** A stack's machines as nodes, named and grouped by outputs such as `node01TAGID` where it has them. */
export function nodesOfStack({ clusterId, outputs }: Deployment, all: readonly StackMachine[]): Machine[] {
  const tags = tagsIn(outputs);
  const taken = new Set<string>();
  return all
    .filter((machine) => machine.clusterId === clusterId && machine.state !== 'gone')
    .toSorted((a, b) => a.createdAt - b.createdAt || a.id.localeCompare(b.id))
    .map(({ resource, ...machine }) => {
      const handles = [machine.id, machine.id.split('/').at(-1), resource].map((text) => text?.toLowerCase());
      const addresses = [machine.privateIp, machine.publicIp];
      const [tagged, own] =
        tags.find(([, { id }]) => id !== undefined && handles.includes(id.toLowerCase())) ??
        tags.find(([, { id, ip }]) => id === undefined && ip !== undefined && addresses.includes(ip)) ??
        tags.find(([name, { id, ip }]) => id === undefined && ip === undefined && name === resource) ??
        [];
      const base = asWord(tagged ?? resource) || 'machine';
      let name = base;
      for (let copy = 2; taken.has(name); copy++) name = `${base}-${copy}`;
      taken.add(name);
      const groups = (own?.groups ?? '').split(',').map(asWord).filter(Boolean);
      return { ...machine, name, groups, pool: groups[0] ?? ungrouped, number: 0, labelled: true };
    });
}

function tagsIn(outputs: Deployment['outputs']): [string, Partial<Record<string, string>>][] {
  const byName = new Map<string, Record<string, string>>();
  for (const [key, value] of Object.entries(outputs)) {
    // ARM changes the case of an output's first letters.
    const [, name, tag] = /^(.+)TAG(ID|IP|groups)$/i.exec(key) ?? [];
    if (name && tag) byName.set(name, { ...byName.get(name), [tag.toLowerCase()]: value.trim() });
  }
  return [...byName];
}

/** Fit to stand in a target. */
function asWord(text: string): string {
  return text.trim().replace(/[^\w.-]+/g, '-');
}
