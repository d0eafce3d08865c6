import { grouped } from '../../base/grouping.ts';
import { formatAge, formatMoment, shortId } from '../../base/wording.ts';
import { describePublicAddress, hasMachine, type Node, type NodeVolume } from '../../model/node.ts';
import type { ClusterView } from '../../model/view.ts';
import { fields, span, table } from './layout.ts';
import { leaseJson, leaseSpan } from './lease.ts';
import { describeRate, rateFields, rateJson } from './money.ts';
import { policyFields, scheduleJson } from './policies.ts';
import type { Line, Span } from './report.ts';
import { stateTones, volumeTones } from './states.ts';

export function clusterJson({ createdAt, nodes, takenBy, ...cluster }: ClusterView, simulated: boolean): object {
  return {
    ...cluster,
    simulated,
    takenBy: takenBy && { ...takenBy, since: takenBy.since === null ? null : new Date(takenBy.since).toISOString() },
    lease: leaseJson(cluster.lease),
    rate: rateJson(cluster.rate),
    idleOffMs: cluster.idleOffMs ?? null,
    pools: cluster.pools.map((pool) => ({
      ...pool,
      schedule: scheduleJson(pool.schedule),
      repair: pool.repair ?? false,
    })),
    createdAt: new Date(createdAt).toISOString(),
    nodes: nodes.map(({ number: _, ...node }) => ({
      ...node,
      createdAt: node.createdAt === null ? null : new Date(node.createdAt).toISOString(),
    })),
  };
}

function stateOf(node: Node): Span {
  if (node.stray) return span(`${node.state}, stray`, 'bad');
  return node.stillBilled ? span(`${node.state}, still billed`, 'busy') : span(node.state, stateTones[node.state]);
}

export function clusterHeading(view: ClusterView, simulated: boolean): Line {
  const { kind, name, state, reason, cloud, provider, nodes } = view;
  const running = `${nodes.filter((node) => node.state === 'running').length}/${nodes.length} running`;
  return [
    span(name, 'strong'),
    span(kind === 'stack' ? ' (stack)' : '', 'faint'),
    span(`  ${state}`, stateTones[state]),
    span(reason ? ` (${reason})` : ''),
    span(`  ${state === 'unknown' ? '' : `${running} `}on ${cloud} (${simulated ? 'simulated' : provider})`, 'faint'),
    span(`  ${describeRate(view.rate)}`),
  ];
}

export function adoptionHint({ adoptWith }: Pick<ClusterView, 'adoptWith'>): Line[] {
  return adoptWith === null ? [] : [[span(`  To manage it from here: ${adoptWith}`, 'busy')]];
}

export function nodeTable(nodes: readonly Node[], now: number): Line[] {
  if (nodes.length === 0) return [[span('  no nodes', 'faint')]];
  const reasonOf = (node: Node): string =>
    node.state === 'failed' || node.state === 'missing'
      ? (node.reason ?? '')
      : node.outdated.length > 0
        ? `differs in ${node.outdated.join(', ')}`
        : '';
  const isMixed = (key: 'zone' | 'market'): boolean =>
    [...grouped(nodes.filter(hasMachine), ({ pool }) => pool).values()].some((pool) =>
      pool.some((node) => node[key] !== pool[0][key]),
    );
  const mixed = (['zone', 'market'] as const).filter(isMixed);
  const rows = nodes.map((node) => [
    node.name,
    stateOf(node),
    node.size,
    node.type,
    ...mixed.map((key) => node[key] ?? null),
    node.privateIp,
    describePublicAddress(node),
    shortId(node.id),
    node.createdAt === null ? null : formatAge(now - node.createdAt),
    reasonOf(node),
  ]);
  return table(
    ['NODE', 'STATE', 'SIZE', 'TYPE', ...mixed.map((key) => key.toUpperCase()), 'PRIVATE IP', 'PUBLIC IP', 'ID', 'AGE'],
    rows,
    '  ',
  );
}

function since(at: number, now: number): string {
  return `${formatMoment(at)} (${formatAge(now - at)} ago)`;
}

export function clusterFields(cluster: Omit<ClusterView, 'nodes'>, now: number): Line[] {
  const { network } = cluster;
  return fields([
    [cluster.kind, span(cluster.name, 'strong')],
    ['state', span(cluster.state, stateTones[cluster.state])],
    ['reason', cluster.reason],
    ['adopt with', cluster.adoptWith],
    ['operation', cluster.operation],
    ['lease', cluster.lease && leaseSpan(cluster.lease, now)],
    ...policyFields(cluster.pools, cluster.idleOffMs),
    ['cloud', `${cluster.cloud} (${cluster.provider})`],
    ['template', cluster.template],
    ['network', cluster.kind === 'stack' ? null : `${network.range} (${network.state})`],
    ...rateFields(cluster.rate),
    ['created', cluster.createdAt === 0 ? null : since(cluster.createdAt, now)],
    ['by', cluster.createdBy],
    ['id', cluster.id],
  ]);
}

export function poolTable(pools: ClusterView['pools']): Line[] {
  if (pools.length === 0) return [];
  return table(
    ['POOL', 'COUNT', 'MIN', 'MAX', 'SIZE', 'IMAGE'],
    pools.map(({ name, count, min, max, size, image }) => [name, count, min, max, size, image]),
    '  ',
  );
}

export function nodeFields(cluster: string, node: Node, now: number, more: Parameters<typeof fields>[0] = []): Line[] {
  return fields([
    ['node', span(`${cluster}/${node.name}`, 'strong')],
    ['state', stateOf(node)],
    ['reason', node.reason],
    node.groups ? ['groups', node.groups.join(', ') || null] : ['pool', node.pool],
    ['size', node.size],
    ['type', node.type],
    ...more,
    ['differs in', node.outdated.join(', ') || null],
    ['keys', node.staleKeys ? 'not updated' : null],
    ['zone', node.zone],
    ['market', node.market ?? null],
    ['volumes', node.volumes?.map(({ name, sizeGb }) => `${name} (${sizeGb} GB)`).join(', ') ?? null],
    ['private ip', node.privateIp],
    ['public ip', describePublicAddress(node)],
    ['created', node.createdAt === null ? null : since(node.createdAt, now)],
    ['id', node.id],
  ]);
}

export function volumeFields(cluster: string, volume: NodeVolume): Line[] {
  return fields([
    ['volume', span(`${cluster}/${volume.name}`, 'strong')],
    ['state', span(volume.state, volumeTones[volume.state])],
    ['size', `${volume.sizeGb} GB`],
    ['type', volume.type],
    ['device', volume.device],
    ['path', volume.paths[0] ?? null],
    ['read-only', volume.readOnly ? 'yes' : null],
  ]);
}
