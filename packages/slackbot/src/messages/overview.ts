import { type ClusterView, describeRate, type Grants, leaseSpan, plural } from '@muster/core';
import type { KnownBlock } from '@slack/web-api';
import { buttons, type Choice, escape, footnote, type Message, say, section } from './markup.ts';

const emoji: Record<ClusterView['state'], string> = {
  ready: ':large_green_circle:',
  stopped: ':white_circle:',
  changing: ':hourglass_flowing_sand:',
  destroying: ':hourglass_flowing_sand:',
  degraded: ':warning:',
  failed: ':red_circle:',
  unknown: ':grey_question:',
};

export interface Listed {
  cluster: ClusterView;
  simulated: boolean;
  /** Why its cloud could not be listed. */
  fault: string | undefined;
}

/** Clusters, each with the buttons that this person may use. A message holds 50 blocks, and the Home tab 100. */
export function overview(listed: readonly Listed[], grants: Grants, mostBlocks: number, now: number): Message {
  if (listed.length === 0)
    return say('There are no clusters that you may see here. `/muster help` lists the commands.');
  const shown = listed.slice(0, Math.floor((mostBlocks - 1) / 2));
  const more =
    listed.length > shown.length ? `${listed.length - shown.length} more are not shown: see \`/muster ls\`. ` : '';
  return {
    text: plural(listed.length, 'cluster'),
    blocks: [
      ...shown.flatMap((entry) => card(entry, grants, now)),
      footnote(`${more}\`/muster help\` lists the commands.`),
    ],
  };
}

function card({ cluster, simulated, fault }: Listed, grants: Grants, now: number): KnownBlock[] {
  const { name, state, reason, cloud, pools, nodes } = cluster;
  const counts = pools.map((pool) => {
    const running = nodes.filter((node) => node.pool === pool.name && node.state === 'running').length;
    return `${pool.name} ${running}/${pool.count} running`;
  });
  const up = nodes.filter((node) => node.state === 'running').length;
  if (cluster.kind === 'stack') counts.push(nodes.length > 0 ? `stack, ${up}/${nodes.length} running` : 'stack');
  const heading = `${emoji[state]} *${escape(name)}* is ${state}${reason ? ` (${escape(reason)})` : ''}, on ${escape(cloud)}${simulated ? ' (simulated)' : ''}`;
  const lease = cluster.lease ? `\nLease: ${leaseSpan(cluster.lease, now).text}` : '';
  const choices: Choice[] = [];
  if (grants.allows('power', name) && pools.length + nodes.length > 0) {
    choices.push({ text: 'Power on', action: 'on', value: name }, { text: 'Power off', action: 'off', value: name });
  }
  if (grants.allows('scale', name) && pools.length > 0) choices.push({ text: 'Scale', action: 'scale', value: name });
  return [
    section(
      `${heading}\n${escape(state === 'unknown' ? (fault ?? '') : counts.join('  ·  '))}${lease}\n${escape(describeRate(cluster.rate))}`,
    ),
    ...buttons(choices),
  ];
}
