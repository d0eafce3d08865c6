import type { Image } from '@aws-sdk/client-ec2';
import { nearest, suggest } from '../../base/suggest.ts';
import type { TemplateProblem } from '../../cloud/definition.ts';
import { findingsFrom, notesOnSsh, refusal, type Findings } from '../../cloud/findings.ts';
import { shapeOfPool } from '../../cloud/pool-shape.ts';
import { marketsOf } from '../../model/placement.ts';
import type { Cluster, Resolution } from '../../model/cluster.ts';
import { gatewayOf, type Pool, type Template } from '../../model/template.ts';
import { resolveCapacity } from './capacity/resolve.ts';
import { checkSpreading, homesFor, notesOnMoves, zonesToRecord } from './capacity/zones.ts';
import { type Details, detailsOf } from './details.ts';
import { type AmiArchitecture, architectures, namedImages } from './image-names.ts';
import { disksOf, faultOfImage, findImage } from './images.ts';
import { fromAmi } from './imaging/listing.ts';
import { checkNamedKeyPairs } from './key-pair.ts';
import { placeInExistingNetwork } from './network/existing.ts';
import { placeInOwnNetwork } from './network/own.ts';
import type { NetworkPlacement } from './network/placement.ts';
import { listEveryType, listOfferings, type Offerings, shapeOf } from './offerings.ts';
import { isWindows } from './platform.ts';
import { freePlanSubstitutes } from './preflight/generic-sizes.ts';
import { mostUserTags, review } from './review.ts';
import type { AwsSession } from './session.ts';
import { typeOf } from './sizes.ts';

export type PlacePools = (
  session: AwsSession,
  template: Template,
  /** `homes` holds what `homesFor` gives each pool, by its name. */
  known: { offerings: Offerings; homes: ReadonlyMap<string, string[]> },
  findings: Findings,
) => Promise<NetworkPlacement | null>;

const placeInNewCluster: PlacePools = async (session, { network, pools: written }, { offerings, homes }, findings) => {
  const pools = written.map((pool) => ({ ...pool, zone: homes.get(pool.name)?.[0] ?? pool.zone }));
  return network.kind === 'own'
    ? placeInOwnNetwork(network, pools, offerings, findings)
    : placeInExistingNetwork(session, network.ids, pools, offerings, findings);
};

export async function resolveTemplate(
  session: AwsSession,
  template: Template,
  placePools: PlacePools = placeInNewCluster,
  /** If it exists already. Its key is checked, whoever edits it. */
  cluster?: Cluster,
): Promise<{ resolution: Resolution; notes: string[] }> {
  const findings = findingsFrom([...review(template), ...reviewTagCounts(session, template)]);
  if (findings.faults.length > 0) throw refusal(template, session.settings.region, findings);

  const lookUp = imageLookup(session);
  // Only a publisher's name depends on the architecture, which the offerings tell.
  for (const { image } of template.pools) if (!namedImages.has(image)) lookUp(image, 'x86_64').catch(() => undefined);
  const { pools, offerings } = await withStartableSizes(session, template.pools, findings);
  await checkTypes(session, pools, offerings, findings);
  const images = await findImages(session, lookUp, pools, offerings, findings);
  const capacity = await resolveCapacity(session, pools, { offerings, images, cluster }, findings);
  const homes = new Map(pools.map((pool) => [pool.name, homesFor(pool, capacity.get(pool.name)?.reserved, offerings)]));
  const placement = await placePools(session, { ...template, pools }, { offerings, homes }, findings);
  if (placement) await checkSpreading(session, { ...template, pools }, { placement, offerings }, findings);
  if (!cluster) findings.notes.push(...notesOnMoves(pools));
  await checkNamedKeyPairs(session, template, findings, cluster?.publicKey);
  if (template.filesystems) {
    const { checkFilesystems } = await import('./filesystems/check.ts');
    await checkFilesystems(session, template.filesystems, placement, findings);
  }

  const settled = pools.flatMap((pool) => {
    const place = placement?.places.find((other) => other.pool === pool.name);
    checkZone(pool, place?.zone ?? pool.zone, offerings, findings);
    const image = images.get(pool);
    return place && image?.ImageId
      ? [
          {
            pool,
            place,
            imageId: image.ImageId,
            baked: fromAmi(image)?.baked,
            windows: isWindows(image),
            disks: disksOf(image, pool),
          },
        ]
      : [];
  });
  if (!placement || findings.faults.length > 0) throw refusal(template, session.settings.region, findings);

  const before = cluster && detailsOf(cluster);
  const details: Details = {
    network: placement.network,
    pools: settled.map(({ pool, place, disks }) => ({
      pool: pool.name,
      subnet: place.subnet,
      securityGroups: place.securityGroups,
      disks,
      ...zonesToRecord(place, placement.network, before),
      ...capacity.get(pool.name),
    })),
    ...((before?.fabric ?? pools.some((pool) => pool.fabric)) && { fabric: true }),
  };
  const resolved = settled.map(({ pool, imageId, baked, windows }) => ({
    name: pool.name,
    types: pool.sizes.map(typeOf),
    image: imageId,
    ...(baked && { baked }),
    ...(windows && { windows }),
    ...shapeOfPool(
      pool,
      pool.sizes.map((size) => shapeOf(offerings.infoOf(typeOf(size)))),
    ),
  }));
  return { resolution: { pools: resolved, details }, notes: [...findings.notes, ...warningsOf(template)] };
}

function* reviewTagCounts({ settings }: AwsSession, { pools }: Template): Iterable<TemplateProblem> {
  for (const pool of pools) {
    const count = Object.keys({ ...settings.tags, ...pool.tags }).length;
    if (count <= mostUserTags || Object.keys(pool.tags).length > mostUserTags) continue;
    const message = `With the cloud's there are ${count} tags, and AWS has room for ${mostUserTags} beside Muster's own. Remove some.`;
    yield { path: ['pools', pool.name, 'tags'], message };
  }
}

/** The pools, with another type for each generic size whose usual one this account may not start. */
async function withStartableSizes(
  session: AwsSession,
  written: readonly Pool[],
  { notes }: Findings,
): Promise<{ pools: Pool[]; offerings: Offerings }> {
  const sizes = written.flatMap((pool) => pool.sizes);
  const [substitutes, usual] = await Promise.all([
    freePlanSubstitutes(session, sizes),
    listOfferings(session, written),
  ]);
  if (substitutes.size === 0) return { pools: [...written], offerings: usual };
  for (const [size, type] of substitutes) notes.push(`This account is on AWS's Free plan, so ${size} is ${type}.`);
  const pools = written.map((pool) => ({ ...pool, sizes: pool.sizes.map((size) => substitutes.get(size) ?? size) }));
  return { pools, offerings: await listOfferings(session, pools) };
}

export async function checkTypes(
  session: AwsSession,
  pools: readonly Pool[],
  offerings: Offerings,
  { faults }: Findings,
): Promise<void> {
  let known: string[] | undefined;
  for (const pool of pools) {
    for (const type of pool.sizes.map(typeOf).filter((name) => !offerings.architecturesOf(name))) {
      known ??= await listEveryType(session);
      const meant = nearest(type, known);
      faults.push(
        `pools.${pool.name}.size: ${session.settings.region} has no instance type ${type}. ${meant ? `Did you mean ${meant}?` : 'Choose another.'}`,
      );
    }
  }
}

type ImageLookup = (name: string, architecture: AmiArchitecture) => Promise<Image | undefined>;

/** One look-up serves all the pools that share an image, so that a release in between cannot set them apart. */
function imageLookup(session: AwsSession): ImageLookup {
  const lookups = new Map<string, Promise<Image | undefined>>();
  return (name, architecture) => {
    const key = namedImages.has(name) ? `${name} ${architecture}` : name;
    const lookup = lookups.get(key) ?? findImage(session, name, architecture);
    lookups.set(key, lookup);
    return lookup;
  };
}

async function findImages(
  session: AwsSession,
  lookUp: ImageLookup,
  pools: readonly Pool[],
  offerings: Offerings,
  { faults }: Findings,
): Promise<Map<Pool, Image>> {
  const answers = await Promise.all(
    pools.map(async (pool) => {
      const fitting = architectures.filter((name) =>
        pool.sizes.every((size) => offerings.architecturesOf(typeOf(size))?.includes(name) ?? true),
      );
      return { pool, fitting, image: fitting[0] && (await lookUp(pool.image, fitting[0])) };
    }),
  );

  const images = new Map<Pool, Image>();
  for (const { pool, fitting, image } of answers) {
    if (fitting.length === 0) {
      faults.push(
        `pools.${pool.name}.size: No single image can boot ${pool.sizes.join(' and ')}. List only x86_64 types, or only arm64 types.`,
      );
    } else if (!image) {
      const meant = namedImages.has(pool.image) ? undefined : nearest(pool.image, [...namedImages.keys()]);
      const fix = meant
        ? `Did you mean ${meant}?`
        : 'Give the id of an AMI of that region, or a name from `muster image ls`.';
      faults.push(
        `pools.${pool.name}.image: This account finds no image ${pool.image} in ${session.settings.region}. ${fix}`,
      );
    } else {
      const fault = faultOfImage(image, pool, fitting);
      if (fault) faults.push(`pools.${pool.name}: ${fault}`);
      images.set(pool, image);
    }
  }
  return images;
}

function checkZone(pool: Pool, zone: string | null, offerings: Offerings, { faults, notes }: Findings): void {
  if (zone === null) return;
  const zones = offerings.zones.map(({ name }) => name);
  const lacking = offerings.lacking(pool, zone).join(', ');
  if (!zones.includes(zone)) {
    if (pool.zone !== null)
      faults.push(`pools.${pool.name}.zone: This region has no zone ${zone} available. ${suggest(zone, zones)}`);
  } else if (!offerings.serves(pool, zone)) {
    const others = zones.filter((other) => offerings.serves(pool, other));
    faults.push(
      `pools.${pool.name}.size: ${zone} does not offer ${lacking}. Choose another size${others.length > 0 ? `, or a zone from: ${others.join(', ')}` : ''}.`,
    );
  } else if (lacking) {
    notes.push(`${zone} does not offer ${lacking}, so ${pool.name} will use its other sizes.`);
  }
}

function* warningsOf(template: Template): Iterable<string> {
  const spot = template.pools.filter((pool) => pool.spot);
  const verb = spot.every((pool) => marketsOf(pool).length === 1) ? 'are' : 'may be';
  if (spot.length > 0)
    yield `The nodes of ${spot.map((pool) => pool.name).join(', ')} ${verb} spot instances: AWS may reclaim them, and they cannot be stopped, so a lease or a schedule removes them with their root disks.`;
  if (gatewayOf(template)?.role === 'hub')
    yield "Cost: AWS bills the gateway's Elastic IP by the hour until the cluster is destroyed, even while its nodes are off.";
  yield* notesOnSsh(template);
}
