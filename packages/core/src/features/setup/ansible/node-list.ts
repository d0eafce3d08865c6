import { formatRanges, nodeName, numberIn } from '../../../model/names.ts';
import type { Node } from '../../../model/node.ts';
import type { Template } from '../../../model/template.ts';
import { firewallOf, firewallPools, type Subject } from './firewall.ts';

/** Workers learn a pool's names this many at a time, since slurmd must reload to learn more. */
const namesAtOnce = 1000;

/** A pool's name may have an underscore, and a host's may not. */
export function hostNameOf(name: string): string {
  return name.replaceAll('_', '-');
}

/** What every node must know of the others, as ansible/roles/hosts/files/muster-nodes.sh reads it. */
export function nodeListOf(cluster: Subject, nodes: readonly Node[]): string {
  const trusted = firewallPools(cluster).length > 0 ? firewallOf(cluster, nodes).nodes : [];
  return [
    ...nodes.flatMap(({ name, privateIp }) =>
      privateIp === null ? [] : `host ${privateIp} ${[...new Set([hostNameOf(name), name])].join(' ')}`,
    ),
    ...slurmNames(cluster.template, nodes).map((names) => `slurm ${names} ${hostNameOf(names)}`),
    ...trusted.map((address) => `trust ${address}`),
  ].join('\n');
}

/** As Slurm's lists of hosts, such as `compute[001-1000]`. Slurm refuses a host that is given twice. */
function slurmNames({ pools }: Template, nodes: readonly Node[]): string[] {
  const workerPools = pools.filter(({ groups }) => groups.includes('slurm_worker')).map(({ name }) => name);
  const workers = nodes.filter(({ pool }) => workerPools.includes(pool)).map(({ name }) => name);
  const workerByHost = new Map(workers.map((name) => [hostNameOf(name), name]));
  const taken = new Set<string>();
  const take = (name: string): boolean => {
    const host = hostNameOf(name);
    return (workerByHost.get(host) ?? name) === name && !taken.has(host) && Boolean(taken.add(host));
  };
  const numbered = workerPools.flatMap((pool) => {
    const blocks = new Set([0, ...workers.map((name) => Math.floor(((numberIn(pool, name) ?? 1) - 1) / namesAtOnce))]);
    return [...blocks].flatMap((block) => {
      const numbers = Array.from({ length: namesAtOnce }, (_, index) => block * namesAtOnce + index + 1);
      const free = numbers.filter((number) => take(nodeName(pool, number)));
      return free.length > 0 ? `${pool}[${formatRanges(free, 3)}]` : [];
    });
  });
  return [...numbered, ...workers.filter(take)];
}
