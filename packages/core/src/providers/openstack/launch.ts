import * as z from 'zod';
import { MusterError, toFault } from '../../base/errors.ts';
import { printable } from '../../base/wording.ts';
import type { Batch, Outcome } from '../../cloud/contract.ts';
import type { NamedResource } from '../../cloud/find-one.ts';
import { outcomeOfError } from '../../cloud/http/errors.ts';
import { reject } from '../../cloud/outcomes.ts';
import type { Cluster } from '../../model/cluster.ts';
import { gatewayPool } from '../../model/gateway.ts';
import { nodeName } from '../../model/names.ts';
import { gatewayOf } from '../../model/template.ts';
import { detailsOf, homeOf, joinedBy } from './details.ts';
import { tagDisks } from './disk-tags.ts';
import { shortageIn, tidy } from './errors.ts';
import { ensureKeyPair, keyPairName } from './key-pair.ts';
import { type LaunchSpec, serverRequest } from './launch-request.ts';
import { createPorts, deletePorts } from './network/ports.ts';
import { findStateHolder } from './network/state.ts';
import { listOwned } from './neutron.ts';
import { listServerGroups, serverGroupName } from './server-groups.ts';
import { type NovaServer, serverPath, watchServer } from './servers.ts';
import type { OpenStackSession } from './session.ts';
import { readPoolSettings } from './settings.ts';
import { listFlavors } from './sizes.ts';

const createdSchema = z.object({ server: z.object({ id: z.string() }) });

/** Asks for one server after another, so that a cloud that runs short has served the lowest numbers. */
export async function launch(session: OpenStackSession, cluster: Cluster, batch: Batch): Promise<Outcome[]> {
  let spec: LaunchSpec;
  try {
    spec = await launchSpecOf(session, cluster, batch);
  } catch (error) {
    return batch.numbers.map(() => ({ status: 'rejected', fault: toFault(error) }));
  }
  const outcomes: Promise<Outcome>[] = [];
  let refusal: Outcome | undefined;
  for (const number of batch.numbers) {
    const outcome = refusal ?? (await requestServer(session, spec, number));
    if (outcome.status === 'rejected') refusal = outcome;
    outcomes.push(
      outcome.status === 'accepted' ? awaitHost(session, spec, number, outcome.id) : Promise.resolve(outcome),
    );
  }
  return Promise.all(outcomes);
}

async function launchSpecOf(session: OpenStackSession, cluster: Cluster, batch: Batch): Promise<LaunchSpec> {
  const details = detailsOf(cluster);
  const pool = cluster.template.pools.find(({ name }) => name === batch.pool);
  const layout = details.pools.find((it) => it.pool === batch.pool);
  const image = cluster.resolution.pools.find(({ name }) => name === batch.pool)?.image;
  const isMeant = ({ name }: NamedResource): boolean => name === batch.type;
  // A node may have a size of its own, which the record does not hold.
  const flavor = (details.flavors.find(isMeant) ?? (await listFlavors(session)).find(isMeant))?.id;
  if (!flavor) throw new MusterError('invalid', `There is no flavor ${batch.type} any more. Choose another size.`);
  if (!pool || !layout || !image)
    throw new MusterError('invalid', `The record of ${cluster.name} has no pool ${batch.pool}.`);

  // A key pair belongs to one user, and this may be another admin than the one who started the cluster.
  const keyPair = cluster.template.login?.publicKeys && keyPairName(layout.keyName, cluster.publicKey);
  if (keyPair) await ensureKeyPair(session, keyPair, cluster.publicKey);

  const isSpread = readPoolSettings(pool).anti_affinity !== false;
  const [holder, own, serverGroups] = await Promise.all([
    findStateHolder(session, cluster.id),
    details.joined.length === 0 ? listOwned(session, 'subnet', cluster.id) : [],
    isSpread ? listServerGroups(session, cluster.id) : [],
  ]);
  const networks = [
    ...own.slice(0, 1).map(({ network_id: id }) => ({ id, hasPortSecurity: true, isExternal: false })),
    ...joinedBy(cluster, pool.name),
  ];
  const serverGroup = serverGroups.find(({ name }) => name === serverGroupName(cluster.id, pool))?.id;
  if (!holder || networks.length === 0 || (isSpread && !serverGroup))
    throw new MusterError(
      'conflict',
      `A part of the network of ${cluster.name} is gone. \`muster up ${cluster.name}\` makes it again.`,
    );
  const securityGroups = [...(holder.kind === 'security_group' ? [holder.id] : []), ...layout.securityGroups];
  const isHubGateway = pool.name === gatewayPool && gatewayOf(cluster.template)?.role === 'hub';
  return {
    cluster,
    pool,
    layout,
    image,
    flavor,
    zone: batch.zone ?? homeOf(cluster, pool.name),
    serverGroup,
    own: batch.own ?? {},
    cloudTags: session.cloudTags,
    nics: { networks, securityGroups, floatingNetwork: layout.floatingNetwork, address: batch.own?.ip, isHubGateway },
  };
}

async function requestServer(session: OpenStackSession, spec: LaunchSpec, number: number): Promise<Outcome> {
  const node = nodeName(spec.pool.name, number);
  let isSent = false;
  try {
    const body = serverRequest(spec, number, await createPorts(session, spec.cluster, node, spec.nics));
    isSent = true;
    const { server } = await session.json(
      { service: 'compute', method: 'POST', path: '/servers', body },
      createdSchema,
    );
    return { status: 'accepted', id: server.id };
  } catch (error) {
    const outcome: Outcome = isSent ? outcomeOfError(error) : { status: 'rejected', fault: toFault(error) };
    // What this fails to delete is marked, and goes with the next sweep.
    if (outcome.status === 'rejected') await deletePorts(session, spec.cluster, node).catch(() => undefined);
    return outcome;
  }
}

/**
 * Nova accepts a server before it looks for a host. One that gets none is deleted and counts as refused, so that the
 * pool's next size is tried. If that goes wrong it stands as accepted, and is listed as a failed node.
 */
async function awaitHost(session: OpenStackSession, spec: LaunchSpec, number: number, id: string): Promise<Outcome> {
  const { cluster, pool } = spec;
  const accepted: Outcome = { status: 'accepted', id };
  const tagged = async (): Promise<Outcome> => {
    const warning = await tagDisks(session, spec, id);
    return warning === undefined ? accepted : { status: 'accepted', id, warning };
  };
  try {
    const server = await watchServer(session, id, isScheduled);
    const words = server?.status === 'ERROR' ? tidy(server.fault?.message ?? '') : '';
    const shortage = shortageIn(words);
    if (!shortage) return await tagged();
    await deletePorts(session, cluster, nodeName(pool.name, number), id);
    await session.delete('compute', serverPath(id));
    if (await watchServer(session, id, () => false)) return accepted;
    const place = spec.zone === null ? '' : ` in ${spec.zone}`;
    return reject(shortage, printable(`Nova could not place a ${server?.flavor?.original_name}${place}: ${words}.`));
  } catch {
    return tagged();
  }
}

function isScheduled(server: NovaServer): boolean {
  // Nova sets the status a moment before it records the fault.
  if (server.status === 'ERROR') return server.fault !== undefined;
  return server.status !== 'BUILD' || server['OS-EXT-STS:task_state'] !== 'scheduling';
}
