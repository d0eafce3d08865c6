import { findingsFrom, noteOnNoOutboundAccess, notesOnSsh, refusal, type Findings } from '../../cloud/findings.ts';
import { shapeOfPool } from '../../cloud/pool-shape.ts';
import type { Cluster, Resolution } from '../../model/cluster.ts';
import { marketsOf } from '../../model/placement.ts';
import type { Pool, Template } from '../../model/template.ts';
import { type BootSettings, type Details, detailsOf } from './details.ts';
import { notesOnFilesystems } from './filesystems/check.ts';
import { GenericSizes, usagesFor } from './generic-sizes.ts';
import { isSame } from './ids.ts';
import { boots, faultOfImage } from './image-fit.ts';
import { findImage, toPlan, type VmImage } from './images.ts';
import { listImages } from './imaging/listing.ts';
import { faultOfOwn, findOwn, mayBeOwn } from './imaging/lookup.ts';
import { chosenPassword, passwordVariable } from './login.ts';
import { checkSubnet } from './network/existing.ts';
import { checkSizes, listOfferings, type Offering, quotaSizeOf, shapeOf } from './offerings.ts';
import { reservationsFor, resolvePlacement } from './placement/resolve.ts';
import { review } from './review.ts';
import type { AzureSession } from './session.ts';
import { type CloudSettings, readPoolSettings } from './settings.ts';
import { typeOf } from './sizes.ts';
import { mostNodeTags } from './tag-rules.ts';
import { withCloudTags } from './tags.ts';

const longestWindowsUser = 20;

/** `cluster` is the one whose template this is to become. */
export async function resolveTemplate(
  session: AzureSession,
  template: Template,
  cluster?: Cluster,
): Promise<{ resolution: Resolution; notes: string[] }> {
  const { network, pools } = template;
  const { location } = session.settings;
  const findings = findingsFrom(review(template));
  if (findings.faults.length > 0) throw refusal(template, location, findings);

  const [offerings, usages] = await Promise.all([
    listOfferings(session),
    usagesFor(
      session,
      pools.flatMap(({ sizes }) => sizes),
    ),
  ]);
  if (offerings.length === 0) {
    findings.faults.push(
      `location: This subscription has no VM sizes there. Choose from \`az account list-locations\`.`,
    );
    throw refusal(template, location, findings);
  }
  // One look-up serves all the pools that share an image, so that a release in between cannot set them apart.
  const images = new Map<string, VmImage | undefined>();
  const made = pools.some(({ image }) => mayBeOwn(image)) ? await listImages(session) : [];
  const resolved: Resolution['pools'] = [];
  const hadFabric = pools.some(({ fabric }) => fabric) || (cluster !== undefined && detailsOf(cluster).hadFabric);
  const details: Details = { pools: [], ...(hadFabric && { hadFabric }) };
  const generics = new GenericSizes(offerings, usages, cluster);
  const used = new Set<Offering>();
  for (const pool of pools) {
    const architecture = offerings.find(({ name }) => isSame(name, pool.sizes[0]))?.architecture ?? 'x64';
    const { found: own, fault: lack } = mayBeOwn(pool.image) ? findOwn(pool.image, made) : {};
    const key = `${pool.image} ${architecture}`;
    const image = images.get(key) ?? (lack ? undefined : await findImage(session, own?.id ?? pool.image, architecture));
    images.set(key, image);
    const reservations = await reservationsFor(session, pool, findings);
    const fits = (size: Offering): boolean =>
      (!image || boots(image, size)) && (reservations?.some(({ type }) => isSame(type, size.name)) ?? true);
    const types = pool.sizes.map((size) => generics.typeFor(pool, size, fits));
    const sizes = checkSizes({ ...pool, sizes: types }, offerings, location, findings);
    generics.reserve(pool, sizes[0]);
    for (const size of sizes) used.add(size);
    findings.notes.push(...notesOnTypes(pool, types));
    const placement = resolvePlacement(pool, { sizes, reservations, location, cluster }, findings);
    checkTags(pool, session.settings, findings);
    const fault = image
      ? (faultOfImage(image, sizes) ?? (own && faultOfOwn(own, image.hasNvme, pool, sizes)))
      : (lack ??
        `This subscription finds no ${architecture} image ${pool.image} in ${location}. Look for one with \`az vm image list\`.`);
    if (fault) findings.faults.push(`pools.${pool.name}.image: ${fault}`);
    if (!image) continue;
    if (readPoolSettings(pool).trusted_launch && image.generation === 'V1')
      findings.faults.push(
        `pools.${pool.name}.trusted_launch: ${image.reference} is a generation V1 image. Choose another, or remove this key.`,
      );
    resolved.push({
      name: pool.name,
      types: sizes.map(({ name }) => name),
      image: image.reference,
      ...(own && { baked: own.baked }),
      ...(image.isWindows && { windows: true }),
      ...shapeOfPool(pool, sizes.map(shapeOf)),
    });
    details.pools.push({ ...bootOf(pool, image), ...placement });
  }
  if (network.kind === 'existing')
    for (const id of network.ids)
      await checkSubnet(session, id, { pools, present: cluster?.wanted.length ?? 0 }, findings);
  if (details.pools.some(({ isWindows }) => isWindows)) checkWindowsLogin(template, findings);
  if (findings.faults.length > 0) throw refusal(template, location, findings);
  const resolution = { pools: resolved, details: { ...details, sizes: [...used].map(quotaSizeOf) } };
  return { resolution, notes: [...new Set(findings.notes), ...notesOn(template, details)] };
}

function notesOnTypes({ sizes }: Pool, types: string[]): string[] {
  return sizes.flatMap((size, index) =>
    isSame(typeOf(size), types[index])
      ? []
      : `${size} is ${types[index]} here, since the usual ${typeOf(size)} lacks quota, is not offered to this subscription, or does not suit the pool.`,
  );
}

function checkTags({ name, tags }: Pool, cloud: CloudSettings, { faults }: Findings): void {
  const count = Object.keys(withCloudTags(cloud, tags)).length;
  if (count > mostNodeTags)
    faults.push(
      `pools.${name}.tags: With the cloud's there are ${count} tags, and Azure has room for ${mostNodeTags} beside Muster's own. Remove some.`,
    );
}

function bootOf(pool: Pool, { isWindows, trustedLaunch, plan }: VmImage): BootSettings {
  const [publisher, product, name] = readPoolSettings(pool).plan?.split('/') ?? [];
  return { pool: pool.name, isWindows, trustedLaunch, plan: toPlan({ publisher, product, name }) ?? plan };
}

function checkWindowsLogin({ login }: Template, { faults, notes }: Findings): void {
  if (login && login.user.length > longestWindowsUser)
    faults.push(`login.user: Windows takes at most ${longestWindowsUser} characters. Choose a shorter name.`);
  if (chosenPassword() === undefined)
    notes.push(
      `${passwordVariable} is not set, so each Windows node gets a random password that is not kept. Reset it with \`az vm user update\`.`,
    );
}

function* notesOn(template: Template, details: Details): Iterable<string> {
  const { network, pools } = template;
  const named = (test: (pool: Pool) => boolean): string =>
    pools.flatMap((pool) => (test(pool) ? pool.name : [])).join(', ');
  const [privatePools, spot] = [named((pool) => !pool.publicIp), named((pool) => pool.spot)];
  if (network.kind === 'own' && privatePools) {
    yield network.nat
      ? 'Cost: Azure bills the NAT gateway and its address until the cluster is destroyed, even while its nodes are off. `nat: false` leaves them out.'
      : noteOnNoOutboundAccess(privatePools);
  }
  const verb = pools.some((pool) => pool.spot && marketsOf(pool).length > 1) ? 'may be' : 'are';
  if (spot) yield `The nodes of ${spot} ${verb} spot VMs: Azure may evict them, which deletes them and their disks.`;
  for (const { pool, plan } of details.pools) {
    if (plan)
      yield `The image of ${pool} has marketplace terms, and may cost extra. Accept them once with \`az vm image terms accept --publisher ${plan.publisher} --offer ${plan.product} --plan ${plan.name}\`.`;
  }
  yield* notesOnFilesystems(template);
  yield* notesOnSsh(template);
}
