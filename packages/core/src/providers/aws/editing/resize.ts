import { ModifyInstanceAttributeCommand, type Instance } from '@aws-sdk/client-ec2';
import { MusterError } from '../../../base/errors.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import { findingsFrom } from '../../../cloud/findings.ts';
import { pollUntil } from '../../../cloud/poll.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { nodeName } from '../../../model/names.ts';
import { marketsOf } from '../../../model/placement.ts';
import { efaSlotsOf, faultOfFabric } from '../capacity/efa.ts';
import { targetsReservation } from '../capacity/markets.ts';
import { requirePool } from '../launch-request.ts';
import { findInstances, requireNode, toMachine } from '../machines.ts';
import { subnetOfPool } from '../network/subnet.ts';
import { listOfferings, type Offerings } from '../offerings.ts';
import { freePlanSubstitutes } from '../preflight/generic-sizes.ts';
import { checkTypes } from '../resolve.ts';
import { reviewPool } from '../review.ts';
import type { AwsSession } from '../session.ts';
import { typeOf } from '../sizes.ts';
import { traits } from '../traits.ts';

interface ResizeRequest {
  pool: string;
  size: string;
  ids: readonly string[];
}

export async function typeFor(
  session: AwsSession,
  cluster: Cluster,
  { pool: name, size: written, ids }: ResizeRequest,
): Promise<string> {
  const size = (await freePlanSubstitutes(session, [written])).get(written) ?? written;
  const { zone: home } = await subnetOfPool(session, cluster, name);
  const pool = cluster.template.pools.find((other) => other.name === name);
  const usual = cluster.resolution.pools.find((other) => other.name === name)?.types[0];
  if (!pool || !usual) throw new MusterError('invalid', `${cluster.name} has no pool named ${name}.`);
  const [type, resized] = [typeOf(size), { ...pool, sizes: [size] }];
  refuse([...reviewPool(resized)][0]?.message);

  const instances = await findInstances(session, ids);
  const present = instances.flatMap(({ InstanceType }) => InstanceType ?? []);
  const offerings = await listOfferings(session, [{ ...pool, sizes: [size, usual, ...present] }]);
  const findings = findingsFrom([]);
  await checkTypes(session, [resized], offerings, findings);
  refuse(findings.faults[0]?.replace(/^\S+ /, ''));
  const zones = instances.length > 0 ? instances.map(({ Placement }) => Placement?.AvailabilityZone ?? home) : [home];
  for (const zone of zones.filter((other) => !offerings.serves(resized, other)))
    refuse(`${zone}, where ${name} is, does not offer ${type}. Choose another size.`);
  refuse(faultOfFabric(pool, offerings.infoOf(type)));
  const markets = marketsOf(pool).join();
  const { reserved } = requirePool(cluster, name).place;
  if (markets === 'reserved' && reserved?.types.includes(type) === false)
    refuse(`${name} uses only ${pool.reservation}, which holds no ${type}. Choose another size.`);
  if (markets === 'spot' && offerings.infoOf(type)?.SupportedUsageClasses?.includes('spot') === false)
    refuse(`${name} is a spot pool, and AWS offers no spot ${type}. Choose another size.`);
  const [runs = [], needed] = [offerings.architecturesOf(type), offerings.architecturesOf(usual)];
  if (needed && !needed.some((architecture) => runs.includes(architecture))) {
    refuse(
      `${type} cannot boot the ${needed.join(' or ')} image of ${name}. Another architecture needs a rebuild: ` +
        "edit the pool's size, then run `muster up --update` and `muster rebuild`.",
    );
  }
  for (const instance of instances.filter(({ InstanceType }) => InstanceType !== type)) {
    const obstacle = obstacleTo(instance, type, offerings);
    const { alias, number } = toMachine(instance);
    if (obstacle) {
      refuse(
        `${alias ?? nodeName(name, number)} ${obstacle}, so a new size needs a rebuild: ` +
          "edit the pool's size, then run `muster up --update` and `muster rebuild`.",
      );
    }
  }
  return type;
}

function refuse(reason: string | undefined): void {
  if (reason !== undefined) throw new MusterError('invalid', reason);
}

function obstacleTo(instance: Instance, type: string, offerings: Offerings): string | null {
  if (instance.InstanceLifecycle === 'spot') return 'is a spot node, which cannot be stopped';
  if (targetsReservation(instance)) return `starts only in its reservation of ${instance.InstanceType}`;
  const hasEfa = instance.NetworkInterfaces?.some(({ InterfaceType }) => InterfaceType?.startsWith('efa'));
  const slotsOf = (name = ''): string => JSON.stringify(efaSlotsOf(offerings.infoOf(name)));
  if (hasEfa && slotsOf(instance.InstanceType) !== slotsOf(type)) return `has other EFAs than ${type} takes`;
  if (!offerings.architecturesOf(type)?.some((architecture) => architecture === instance.Architecture))
    return `runs ${instance.Architecture}, which ${type} does not`;
  const needsEna = offerings.infoOf(type)?.NetworkInfo?.EnaSupport === 'required';
  return needsEna && instance.EnaSupport === false ? `lacks the ENA network driver that ${type} needs` : null;
}

export async function resize(
  session: AwsSession,
  cluster: Cluster,
  { id, type }: { id: string; type: string },
  { signal }: NetworkWatch,
): Promise<void> {
  const hasIt = async (): Promise<boolean> => (await requireNode(session, cluster, id)).InstanceType === type;
  if (await hasIt()) return;
  signal.throwIfAborted();
  await session.ec2.send(new ModifyInstanceAttributeCommand({ InstanceId: id, InstanceType: { Value: type } }));
  await pollUntil({ clock: session.clock, signal, awaited: `${id} to show ${type}`, limitMs: 5 * traits.lagMs }, hasIt);
}
