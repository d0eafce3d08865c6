import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../../base/errors.ts';
import { grouped } from '../../../base/grouping.ts';
import type { Facts } from '../../../engine/plan/facts.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { formatNodes } from '../../../model/names.ts';
import { nodesOf } from '../../../model/node.ts';
import type { Change, Draft } from '../../../model/plan.ts';
import type { Pool } from '../../../model/template.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { exposedPools, firewallPools, hasFirewall } from '../ansible/firewall.ts';
import { isWindows } from '../ansible/images.ts';

/**
 * Refuses to start a node with every port open, unless its pool says `firewall_enabled: false`. User data could not
 * replace the setup: cloudscale.ch takes only YAML, OpenNebula's images may lack cloud-init, and nobody would see it fail.
 */
export function requireFirewalls({ cluster, stages }: Draft, runsSetup: boolean): void {
  const { template, cloud, name, lastOperation } = cluster;
  const launched = new Set(stages.flat().flatMap((step) => (step.kind === 'launch' ? step.pool : [])));
  const covered = firewallPools(cluster);
  const open = exposedPools(cluster)
    // With neither key, the template leaves access to the network that it joins.
    .filter((pool) => pool.publicIp || template.network.sshFrom.length > 0)
    .filter((pool) => launched.has(pool.name) && hasFirewall(pool) && !(runsSetup && covered.includes(pool)));
  if (open.length === 0) return;
  const fixFor = (pool: Pool): string => {
    if (covered.includes(pool)) return 'Leave out --no-setup, so that the setup installs a firewall.';
    if (isWindows(pool.image)) return 'Muster installs no firewall on Windows, so use the one in the image.';
    return `Add \`groups: [common]\` to the pool, so that a setup installs a firewall${runsSetup ? '' : ', and leave out --no-setup'}.`;
  };
  const { title, sshFrom } = definitionOf(cloud.provider).features;
  const cause = sshFrom ? `on ${title} ${sshFrom} than network.ssh_from` : `${title} has no firewall`;
  const lines = [
    `${name}: new nodes could be reached on every port, because ${cause}.`,
    ...open.map((pool) => `  ${pool.name}: ${fixFor(pool)}`),
    "To start them without Muster's firewall, add `vars: {firewall_enabled: false}` to the pool.",
    ...(lastOperation === null ? [] : [`After you edit the template, run \`muster up ${name} --update\`.`]),
  ];
  throw new MusterError('refused', lines.join('\n'));
}

/** What a run of Ansible does to the firewalls on the nodes. */
export function describeFirewalls(cluster: Cluster): Change[] {
  const { sshFrom } = cluster.template.network;
  const ssh = sshFrom.length > 0 ? `SSH from ${sshFrom.join(', ')}` : 'SSH from anywhere, as ssh_from is empty';
  const rulesOf = (pool: Pool): string =>
    hasFirewall(pool)
      ? `let in only ${["the cluster's networks", ...openedBy(pool)].join(', ')} and ${ssh}`
      : 'none, as firewall_enabled is false';
  return [...grouped(firewallPools(cluster), rulesOf)].map(([rules, pools]) => ({
    effect: 'change',
    subject: 'firewall',
    text: `on ${pools.map(({ name }) => name).join(', ')}: ${rules}`,
  }));
}

function openedBy({ vars }: Pool): string[] {
  return ['firewall_trusted_ranges', 'firewall_open_ports'].filter((name) => [vars[name] ?? []].flat().length > 0);
}

/**
 * If a plan edits `ssh_from`, the nodes that enforce it no longer count as set up. So one that is off, or that the setup
 * fails on, still gets it later. Null if there is nothing to edit on any node.
 */
export function withFirewallsDue(draft: Draft, { cluster: before, inventory }: Facts): Draft | null {
  const { cluster } = draft;
  if (isDeepStrictEqual(before.template.network.sshFrom, cluster.template.network.sshFrom)) return null;
  const pools = new Set(firewallPools(cluster).flatMap((pool) => (hasFirewall(pool) ? pool.name : [])));
  const nodes = nodesOf(cluster, inventory.machines).filter(({ id, pool, stray }) => id && !stray && pools.has(pool));
  if (nodes.length === 0) return null;
  const due = new Set(nodes.map(({ id }) => id));
  const { readiness } = cluster;
  const off = nodes.filter(({ state }) => state !== 'running');
  const note = `These nodes are not running, and keep the former ssh_from until they are set up at \`power on\`: ${formatNodes(off)}.`;
  return {
    ...draft,
    cluster: readiness
      ? { ...cluster, readiness: { ...readiness, configured: readiness.configured.filter((id) => !due.has(id)) } }
      : cluster,
    notes: [...draft.notes, ...(off.length > 0 ? [note] : [])],
  };
}
