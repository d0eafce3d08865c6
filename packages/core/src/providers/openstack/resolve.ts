import { readPublicKey } from '../../cloud/config/public-key.ts';
import { findOne, type Lookup, type NamedResource } from '../../cloud/find-one.ts';
import { findingsFrom, notesOnSsh, refusal, type Findings } from '../../cloud/findings.ts';
import { shapeOfPool } from '../../cloud/pool-shape.ts';
import type { Cluster, Resolution } from '../../model/cluster.ts';
import { type Pool, type Template } from '../../model/template.ts';
import { type Details, detailsOf, homeOf, type PoolDetails } from './details.ts';
import { readOwnImageTags } from './image-tags.ts';
import { findImage, type GlanceImage, leastDiskGb, listImages } from './images.ts';
import { checkKeyPair } from './key-pair.ts';
import { findNetworks } from './network/resolve.ts';
import { listInProject, listVisible } from './neutron.ts';
import { listVolumeTypes, listZones } from './offerings.ts';
import { review } from './review.ts';
import { checkServices } from './services.ts';
import { microversions, type OpenStackSession } from './session.ts';
import { readPoolSettings } from './settings.ts';
import { findFlavor, type FlavorChoice, listFlavorsFor, type NovaFlavor } from './sizes.ts';
import { usableZones } from './zoning.ts';

/** For a `disk` that has a type and no size. */
const usualBootVolumeGb = 20;

type PoolImage = Pick<Resolution['pools'][number], 'image' | 'baked'>;

interface ResolvedPool extends PoolImage {
  pool: Pool;
  layout: PoolDetails;
  flavors: NovaFlavor[];
}

interface Offerings {
  images: GlanceImage[];
  flavors: FlavorChoice;
  groups: NamedResource[];
  zones: NamedResource[];
  volumeTypes: NamedResource[];
}

/** `existing` is the cluster, if it exists already. */
export async function resolveTemplate(
  session: OpenStackSession,
  template: Template,
  existing?: Cluster,
): Promise<{ resolution: Resolution; notes: string[] }> {
  const findings = findingsFrom(review(template));
  const stopOnFaults = (): void => {
    if (findings.faults.length > 0) throw refusal(template, template.cloud, findings);
  };
  stopOnFaults();

  const [offer, networks, { lacksRouters }] = await Promise.all([
    lookUp(session, template.pools),
    listVisible(session, 'network'),
    checkServices(session, { template, existing }, findings),
  ]);
  const { joined, gateway, floating } = findNetworks(
    template,
    session.settings,
    { networks, projectId: await session.projectId(), kept: existing && detailsOf(existing) },
    findings,
  );
  if (lacksRouters && (gateway !== null || floating.size > 0))
    findings.faults.push(
      'network: This Neutron has no routers or floating addresses. Join one of its networks with network.existing, and remove public_ip.',
    );
  const resolved: ResolvedPool[] = [];
  for (const pool of template.pools) {
    const { layout, ...rest } = await resolvePool(session, pool, offer, findings);
    // The key in the cloud's `key_name` could not be revoked.
    const keyName = template.login?.publicKeys ? null : layout.keyName;
    const floatingNetwork = floating.get(pool.name) ?? null;
    const home = await findHome(session, pool, existing, findings);
    resolved.push({ ...rest, pool, layout: { ...layout, keyName, floatingNetwork, ...(home && { home }) } });
  }
  for (const name of new Set(resolved.flatMap(({ layout }) => layout.keyName ?? []))) {
    const { fault } = await checkKeyPair(session, name, existing ? existing.publicKey : readPublicKey(template));
    if (fault) findings.faults.push(`key_name: ${fault}`);
  }
  stopOnFaults();

  const flavors = [...new Set(resolved.flatMap((it) => it.flavors))].map(({ id, name }) => ({ id, name }));
  const details: Details = { flavors, joined, gateway, pools: resolved.map(({ layout }) => layout) };
  const pools = resolved.map((it) => ({
    name: it.pool.name,
    types: it.flavors.map(({ name }) => name),
    image: it.image,
    ...(it.baked && { baked: it.baked }),
    // Each cloud has its own way to count a flavor's GPUs.
    ...shapeOfPool(
      it.pool,
      it.flavors.map((flavor) => (flavor.isSpecial ? undefined : { ...flavor, gpus: 0 })),
    ),
  }));
  return { resolution: { pools, details }, notes: [...findings.notes, ...notesOnSsh(template)] };
}

/** Of a pool with `zones`. It keeps the one that it has, since its volumes are made there. */
async function findHome(
  session: OpenStackSession,
  pool: Pool,
  existing: Cluster | undefined,
  { faults }: Findings,
): Promise<string | undefined> {
  if (pool.zones === undefined) return undefined;
  const earlier = existing && homeOf(existing, pool.name);
  const usable = await usableZones(session, pool);
  const home = usable.find((zone) => zone === earlier) ?? usable[0];
  if (home === undefined && !faults.some((fault) => fault.startsWith(`pools.${pool.name}.zones:`)))
    faults.push(`pools.${pool.name}.zones: None of these zones is in service. Name others, or try again later.`);
  return home;
}

/** Asks only for what the pools use, since a cloud need not have Cinder. */
async function lookUp(session: OpenStackSession, pools: Pool[]): Promise<Offerings> {
  const hasCinder = await session.offers('volume');
  const [images, flavors, groups, zones, volumeTypes] = await Promise.all([
    listImages(session, { status: 'active' }),
    listFlavorsFor(
      session,
      pools.flatMap(({ sizes }) => sizes),
    ),
    pools.some((pool) => readPoolSettings(pool).security_groups.length > 0)
      ? listInProject(session, 'security_group')
      : [],
    pools.some(({ zone, zones }) => zone !== null || Array.isArray(zones)) ? listZones(session, 'compute') : [],
    hasCinder && pools.some((pool) => volumeTypesOf(pool).length > 0) ? listVolumeTypes(session) : [],
  ]);
  const zoneNames = zones.map((name) => ({ id: name, name }));
  return { images, flavors, groups, volumeTypes, zones: zoneNames };
}

function volumeTypesOf(pool: Pool): [key: string, type: string][] {
  const further = readPoolSettings(pool).block_devices.flatMap(({ type }) => type ?? []);
  const root: [string, string][] = pool.disk.type === null ? [] : [['disk.type', pool.disk.type]];
  return [...root, ...further.map((type): [string, string] => ['block_devices', type])];
}

async function resolvePool(
  session: OpenStackSession,
  pool: Pool,
  offer: Offerings,
  { faults }: Findings,
): Promise<PoolImage & { flavors: NovaFlavor[]; layout: Omit<PoolDetails, 'floatingNetwork'> }> {
  const take = <T>(key: string, { found, fault }: Lookup<T>): T[] => {
    if (fault !== undefined) faults.push(`pools.${pool.name}.${key}: ${fault}`);
    return found === undefined ? [] : [found];
  };
  const settings = readPoolSettings(pool);
  const [image] = take('image', await findImage(session, pool.image, offer.images));
  const { sizeGb, type } = pool.disk;
  const leastGb = image ? leastDiskGb(image) : 1;
  const bootVolumeGb = sizeGb ?? (type === null ? null : Math.max(leastGb, usualBootVolumeGb));
  if (bootVolumeGb !== null && bootVolumeGb < leastGb)
    take('disk', { fault: `The image needs ${leastGb} GB. Choose at least that.` });
  const boot = { image, fromVolume: bootVolumeGb !== null };
  const flavors = pool.sizes.flatMap((size) => take('size', findFlavor(size, offer.flavors, boot)));

  if (pool.zone !== null) take('zone', findOne('zone', pool.zone, offer.zones));
  for (const zone of Array.isArray(pool.zones) ? pool.zones : []) take('zones', findOne('zone', zone, offer.zones));
  for (const [key, wanted] of volumeTypesOf(pool)) {
    if ((await session.microversion()) >= microversions.volumeType)
      take(key, findOne('volume type', wanted, offer.volumeTypes));
    else take(key, { fault: "This Nova is older than Stein, and cannot choose a volume's type. Remove the type." });
  }
  const groups = settings.security_groups.flatMap((name) =>
    take('security_groups', findOne('security group', name, offer.groups)),
  );
  const keyName = settings.key_name ?? session.settings.key_name ?? null;
  const securityGroups = [...new Set(groups.map(({ id }) => id))];
  const baked = image && readOwnImageTags(image, await session.projectId())?.baked;
  return { image: image?.id ?? '', baked, flavors, layout: { pool: pool.name, keyName, securityGroups, bootVolumeGb } };
}
