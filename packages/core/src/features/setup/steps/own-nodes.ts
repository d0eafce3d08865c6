import type { Run } from '../../../engine/runner/run.ts';
import { lostNodes, settledListing } from '../../../engine/runner/settled-listing.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { takesSetup } from '../../../model/link.ts';
import { type Node, nodesOf, withTheirVolumes } from '../../../model/node.ts';
import { VolumeClient } from '../../volumes/index.ts';

export async function ownNodes(run: Run): Promise<Node[]> {
  // A worker that a listing only briefly left out would be dropped from its scheduler, with its jobs.
  await lostNodes(
    run,
    run.cluster.template.pools.map(({ name }) => name),
  );
  const nodes = nodesOf(run.cluster, await settledListing(run)).filter(({ stray, id }) => !stray && id !== null);
  if (!run.cluster.hasVolumes && !run.cluster.template.pools.some(({ volumes }) => volumes)) return nodes;
  return withTheirVolumes(nodes, [...(await (await VolumeClient.open(run)).list()).values()]);
}

/** Those that a setup can work on. */
export function hostsAmong({ template }: Cluster, nodes: readonly Node[]): Node[] {
  return nodes.filter(({ state, pool }) => state === 'running' && takesSetup(template, pool));
}
