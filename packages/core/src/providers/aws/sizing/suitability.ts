import type { Image, InstanceTypeInfo } from '@aws-sdk/client-ec2';
import type { SizeOffer, SizeQuery } from '../../../cloud/sizing.ts';
import { detailsOf } from '../details.ts';
import { architectures } from '../image-names.ts';
import { findImage } from '../images.ts';
import { listSubnets } from '../network/resources.ts';
import type { AwsSession } from '../session.ts';

type Target = NonNullable<SizeQuery['target']>;

/** Tells whether a type can boot a pool's image, in a zone where the pool can be. */
export async function suitabilityFor(
  session: AwsSession,
  target: Target,
): Promise<(info: InstanceTypeInfo, offer: SizeOffer) => boolean> {
  const [found, zones] = await Promise.all([
    Promise.all(architectures.map((name) => findImage(session, target.pool.image, name))),
    zonesOf(session, target),
  ]);
  const images = found.filter((image) => image !== undefined);
  // An image that is not found is for `resolve` to report.
  return (info, offer) =>
    (images.length === 0 || images.some((image) => boots(image, info, offer))) &&
    (zones.length === 0 || zones.some((zone) => offer.zones?.includes(zone)));
}

function boots(image: Image, { SupportedBootModes: modes, NetworkInfo }: InstanceTypeInfo, offer: SizeOffer): boolean {
  const mode = image.BootMode ?? (offer.architecture === 'arm64' ? 'uefi' : 'legacy-bios');
  return (
    (image.Architecture ?? 'x86_64') === offer.architecture &&
    (mode === 'uefi-preferred' || !modes?.length || modes.includes(mode)) &&
    (image.EnaSupport !== false || NetworkInfo?.EnaSupport !== 'required')
  );
}

/** Those of the subnet that the pool has, or of the subnets that it may join. Empty if it can be anywhere. */
async function zonesOf(session: AwsSession, { template: { network }, pool, cluster }: Target): Promise<string[]> {
  const details = cluster?.resolution.details && pool.zones === undefined ? detailsOf(cluster) : undefined;
  const home = details?.pools.find((place) => place.pool === pool.name)?.subnet;
  if (network.kind === 'own')
    return details?.network.kind === 'own'
      ? details.network.subnets.flatMap(({ name, zone }) => (name === home ? zone : []))
      : [];
  const subnets = await listSubnets(session.ec2, [{ Name: 'subnet-id', Values: home ? [home] : network.ids }]);
  return subnets.flatMap(({ AvailabilityZone }) => AvailabilityZone ?? []);
}
