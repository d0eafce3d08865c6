import { MusterError, toFault } from '../../base/errors.ts';
import { printable } from '../../base/wording.ts';
import type { Batch, Outcome } from '../../cloud/contract.ts';
import { outcomeOfError } from '../../cloud/http/errors.ts';
import { reject } from '../../cloud/outcomes.ts';
import type { Cluster } from '../../model/cluster.ts';
import { consoleName, nodeName } from '../../model/names.ts';
import type { Pool } from '../../model/template.ts';
import { detailsOf } from './details.ts';
import { flavorOf, type SizeAttributes } from './flavor.ts';
import { type LaunchSpec, vmRequest } from './launch-request.ts';
import { requireNetworks } from './network/listing.ts';
import { faultOfOwner, readVmTemplate } from './offerings.ts';
import { awaitHosts } from './scheduling.ts';
import type { OpenNebulaSession } from './session.ts';
import { writeTemplate } from './xml.ts';

export async function launch(session: OpenNebulaSession, cluster: Cluster, batch: Batch): Promise<Outcome[]> {
  let spec: LaunchSpec;
  try {
    spec = await session.attempt('start nodes', launchSpecOf(session, cluster, batch));
  } catch (error) {
    return batch.numbers.map(() => ({ status: 'rejected', fault: toFault(error) }));
  }
  // One at a time, so that a quota or the scheduler grants the lowest numbers.
  const outcomes: Outcome[] = [];
  for (const number of batch.numbers) {
    // Against a server that has gone quiet, each further call would only wait out its own time limit.
    const [first, second] = outcomes.slice(-2);
    if (first?.status === 'unknown' && second?.status === 'unknown') {
      const untried: Outcome = { status: 'rejected', fault: second.fault };
      outcomes.push(...batch.numbers.slice(outcomes.length).map(() => untried));
      break;
    }
    outcomes.push(await create(session, spec, number));
  }
  return awaitHosts(session, cluster, outcomes);
}

async function launchSpecOf(session: OpenNebulaSession, cluster: Cluster, batch: Batch): Promise<LaunchSpec> {
  const details = detailsOf(cluster);
  const pool = cluster.template.pools.find(({ name }) => name === batch.pool);
  const source = details.pools.find((other) => other.pool === batch.pool);
  const types = cluster.resolution.pools.find(({ name }) => name === batch.pool)?.types ?? [];
  if (!pool || !source) throw new MusterError('invalid', `${cluster.name} has no pool named ${batch.pool}.`);

  const { group, interfaces, privateNetwork } = await requireNetworks(session, cluster, pool.name);
  const base = source.template === null ? null : await readVmTemplate(session, source.template);
  const fault = base && faultOfOwner(base);
  if (fault) throw new MusterError('invalid', printable(fault));
  return {
    cluster,
    pool,
    flavor: flavorFor(pool, pool.sizes[types.indexOf(batch.type)], batch.type),
    base,
    image: source.image,
    interfaces,
    privateNetwork,
    publicNetwork: pool.publicIp ? details.publicNetwork : null,
    groups: [group.ID, ...source.securityGroups],
    own: batch.own ?? {},
  };
}

/** A node with a size of its own keeps the other attributes of its pool's first. */
function flavorFor({ sizes: [first = ''] }: Pool, size: string | undefined, type: string): SizeAttributes {
  if (size !== undefined) return flavorOf(size);
  const usual = flavorOf(first);
  return { ...usual, singles: { ...usual.singles, ...flavorOf(type).singles } };
}

async function create(session: OpenNebulaSession, spec: LaunchSpec, number: number): Promise<Outcome> {
  const name = consoleName(spec.cluster.name, spec.own.name ?? nodeName(spec.pool.name, number));
  const [onHold, persistent] = [false, false];
  try {
    const request = writeTemplate({ NAME: name, ...vmRequest(spec, number) });
    const id = await (spec.base
      ? session.change('one.template.instantiate', Number(spec.base.ID), name, onHold, request, persistent)
      : session.change('one.vm.allocate', request, onHold));
    return { status: 'accepted', id };
  } catch (error) {
    const outcome = outcomeOfError(error);
    // OpenNebula says of an address that is taken what it says of a network that is full.
    const { ip } = spec.own;
    const isTaken = ip !== undefined && outcome.status === 'rejected' && outcome.fault.kind === 'capacity';
    return isTaken ? reject('conflict', `${ip} may be in use. ${outcome.fault.message}`) : outcome;
  }
}
