import { CreateTagsCommand, type Instance, RunInstancesCommand } from '@aws-sdk/client-ec2';
import { messageOf, MusterError, toFault, type Fault } from '../../base/errors.ts';
import { exponential, retry } from '../../base/retry.ts';
import type { Batch, Outcome } from '../../cloud/contract.ts';
import type { Cluster } from '../../model/cluster.ts';
import { spreads } from '../../model/placement.ts';
import { giveUpOnShortage, watchAttempts } from './attempts.ts';
import { readEfaSlots } from './capacity/efa.ts';
import { knownShortage, marketFor } from './capacity/markets.ts';
import { ensurePlacementGroup } from './capacity/placement-groups.ts';
import { awsCodeOf, explain } from './errors.ts';
import {
  givenPlacementGroup,
  type LaunchPlace,
  launchRequest,
  placeIn,
  requirePool,
  subnetIn,
} from './launch-request.ts';
import { findStack } from './network/listing.ts';
import { subnetHolding } from './network/subnet.ts';
import type { AwsSession } from './session.ts';
import { tagKeys, toTagList } from './tags.ts';

export async function launch(session: AwsSession, cluster: Cluster, batch: Batch): Promise<Outcome[]> {
  if (batch.numbers.length === 0) return [];
  let inDoubt = (): boolean => false;
  try {
    const place = await requirePlace(session, cluster, batch);
    const request = launchRequest(cluster, batch, place);
    const command = new RunInstancesCommand({ ...request, ClientToken: batch.token });
    inDoubt = watchAttempts(command);
    giveUpOnShortage(command);
    const { Instances = [], $metadata } = await onceKnown(session, () => session.ec2.send(command), place);
    inDoubt = () => true;
    // EC2 grants at least one or fails, so a reply with none is not EC2's.
    if (Instances.length === 0) throw new Error('the reply names no instances');
    const granted = await inOrderOfNumber(session, batch, Instances);
    const shortage: Fault = {
      kind: 'capacity',
      message:
        `AWS granted only ${granted.length} of ${batch.numbers.length} ${batch.type} in ${Instances[0]?.Placement?.AvailabilityZone ?? session.settings.region}` +
        `${$metadata.requestId ? ` (request ${$metadata.requestId})` : ''}. Try again later, or check the account's vCPU quota.`,
    };
    return batch.numbers.map((_, index) => {
      const id = granted[index];
      return id === undefined ? { status: 'rejected', fault: shortage } : { status: 'accepted', id };
    });
  } catch (error) {
    const fault = toFault(explain(error, `launch ${batch.type} nodes`, session.settings));
    // The `Idempotent` errors say that an earlier call with this token went through.
    const status = inDoubt() || awsCodeOf(error)?.startsWith('Idempotent') ? 'unknown' : 'rejected';
    const mayGoOn =
      mayAllowNextType(error, cluster, batch) ||
      isOfReservation(error, fault) ||
      mayFitElsewhere(error, cluster, batch);
    const kind = mayGoOn ? 'capacity' : fault.kind;
    return batch.numbers.map(() => ({ status, fault: { ...fault, kind } }));
  }
}

/** Without a place, EC2 would put the nodes in the account's default network. */
async function requirePlace(session: AwsSession, cluster: Cluster, batch: Batch): Promise<LaunchPlace> {
  const { pool, place: details } = requirePool(cluster, batch.pool);
  const [stack, holder] = await Promise.all([
    findStack(session, cluster),
    subnetHolding(session, cluster, batch.own?.ip),
  ]);
  const { subnet, zone } = holder ?? subnetIn(cluster, pool.name, batch.zone);
  const place = placeIn(stack, cluster, pool, subnet);
  if (!place) {
    throw new MusterError(
      'conflict',
      `The network of ${cluster.name} is ${stack ? `not ready (${stack.status})` : 'missing'}. Make it with \`muster up ${cluster.template.name} --name ${cluster.name}\`.`,
    );
  }
  const market = marketFor(pool, batch);
  const shortage = knownShortage(pool, details, { market, type: batch.type, zone });
  if (shortage) throw new MusterError('capacity', shortage);
  if (!pool.fabric) return place;
  const efaSlots = await readEfaSlots(session, pool, batch.type);
  // A Capacity Block takes no placement group, and another reservation holds no capacity in one that it was not made in.
  if (market === 'reserved' || givenPlacementGroup(pool, details, market)) return { ...place, efaSlots };
  const placementGroup = await ensurePlacementGroup(session, cluster, { pool: pool.name, zone: zone ?? place.subnet });
  return { ...place, efaSlots, placementGroup };
}

/** For some seconds, EC2 may not know a group, a key pair, a subnet, a placement group or an instance that it has just made. */
function onceKnown<T>({ clock }: AwsSession, call: () => Promise<T>, place?: LaunchPlace): Promise<T> {
  const notYet = /^Invalid(Group|SecurityGroupI[Dd]|KeyPair|SubnetID|InstanceID)\.NotFound$/;
  return retry(
    { clock, pauseMs: exponential(500, 5000), limitMs: 30_000 },
    call,
    (error) =>
      notYet.test(awsCodeOf(error) ?? '') ||
      (place?.placementGroup !== undefined && awsCodeOf(error) === 'InvalidPlacementGroup.Unknown'),
  );
}

/** The instances' ids. Where a server's launch indexes do not tell them apart, each gets a tag with its number. */
async function inOrderOfNumber(session: AwsSession, { numbers }: Batch, instances: Instance[]): Promise<string[]> {
  const indexed = instances
    .map(({ InstanceId: id = '', AmiLaunchIndex: index = 0 }) => ({ id, index }))
    .toSorted((a, b) => a.index - b.index || a.id.localeCompare(b.id));
  for (const [position, { id, index }] of indexed.entries()) {
    if (index === position) continue;
    const Tags = toTagList({ [tagKeys.number]: String(numbers[position]) });
    await onceKnown(session, () => session.ec2.send(new CreateTagsCommand({ Resources: [id], Tags })));
  }
  return indexed.map(({ id }) => id);
}

/** EC2 calls a launch invalid if its reservation has ended, or has yet to start. */
function isOfReservation(error: unknown, { kind }: Fault): boolean {
  const words = `${awsCodeOf(error)} ${messageOf(error)}`;
  return (kind === 'invalid' || kind === 'conflict') && /capacity.?(reservation|block)/i.test(words);
}

/** A quota would be taken for the whole region's, and a pool that spreads has other subnets. */
function mayFitElsewhere(error: unknown, { template }: Cluster, batch: Batch): boolean {
  const spreading = template.pools.some((pool) => pool.name === batch.pool && spreads(pool));
  return spreading && awsCodeOf(error) === 'InsufficientFreeAddressesInSubnet';
}

/** A policy that limits the types denies the instance, and does not say that its type is why. */
function mayAllowNextType(error: unknown, { resolution }: Cluster, { pool, type }: Batch): boolean {
  const types = resolution.pools.find(({ name }) => name === pool)?.types ?? [];
  const isDenied = awsCodeOf(error) === 'UnauthorizedOperation' && /on resource: \S+:instance\//.test(messageOf(error));
  return isDenied && types.slice(0, -1).includes(type);
}
