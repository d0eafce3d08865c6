import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { Imaging } from '../../../cloud/imaging.ts';
import { imagingOf } from '../../../engine/clouds.ts';
import type { Planning } from '../../../engine/plan/extend.ts';
import type { Facts } from '../../../engine/plan/facts.ts';
import { preflight } from '../../../engine/plan/preflight.ts';
import { withoutAlready } from '../../../engine/plan/result.ts';
import type { CommandSession } from '../../../engine/session.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Image } from '../../../model/image.ts';
import { isLeaving } from '../../../model/inventory.ts';
import type { Change, Draft } from '../../../model/plan.ts';
import type { Pool } from '../../../model/template.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { checkBake } from '../../setup/index.ts';
import { bakedBy, buildAllowanceMs, requireReachable } from '../plan/builder.ts';
import type { PoolImage, Prebuilt } from '../schemas.ts';
import { namesImage } from '../users.ts';
import { buildsOf, poolsToBuild, roles, templateToBuild } from './builder.ts';
import { identityOf, isPrebuiltFor } from './identity.ts';
import { describeMissing } from './missing.ts';
import { withUnusedRemoved } from './plan-removals.ts';
import { describeKept } from './remove.ts';
import { imagesInUse, resolveWith } from './resolution.ts';
import { describeFault, onlyLinux } from './support.ts';

/** Brings a cluster's prebuilt images to what its template says. */
export async function withBuilds(planned: Draft, { session, facts, options }: Planning): Promise<Draft> {
  const { cluster } = planned;
  // Such a record can start no machine.
  if (cluster.adoptedFrom === 'machines') return planned;
  const imaging = await imagingOf(await session.clouds.open(cluster.cloud), cluster.cloud);
  const own = (await imaging.list()).filter((image) => isPrebuiltFor(cluster, image));
  const wasInUse = imagesInUse(facts.cluster);

  const inUse = new Map<string, string>();
  const current: Prebuilt[] = [];
  const due: PoolImage[] = [];
  const notes: string[] = [];
  for (const pool of poolsToBuild(cluster)) {
    const identity = identityOf(cluster, pool);
    const found = own.find(({ key }) => key === identity.key);
    const { key, name } = found ?? identity;
    if (found?.state === 'ready') {
      if (wasInUse.get(pool.name) === found.id) inUse.set(pool.name, found.id);
      else due.push({ pool: pool.name, image: { key, name, baked: found.baked }, builder: null });
    } else if (options.setup) {
      due.push(await checkedBuild(session, cluster, pool, { key, name }));
    } else {
      notes.push(describeMissing(cluster, pool.name));
      if (!found && !cluster.prebuilt?.some((image) => image.key === key)) continue;
    }
    current.push({ key, name, pool: pool.name });
  }

  const resolution = isDeepStrictEqual(inUse, imagesInUse(cluster))
    ? cluster.resolution
    : await resolveWith(await session.clouds.editing(cluster.cloud), cluster, inUse);
  const revised = { ...cluster, resolution };
  const old = await oldImages({ session, imaging, facts, own }, revised, current);
  const draft = {
    ...planned,
    cluster: { ...revised, prebuilt: [...current, ...old.map(({ image }) => image)] },
    notes: [
      ...planned.notes,
      ...notes,
      ...old.flatMap(({ image, keptBy }) => (keptBy.length > 0 ? describeKept(image, keptBy) : [])),
    ],
  };
  const removable = old.flatMap(({ image, keptBy }) => (keptBy.length > 0 ? [] : image));
  return withUnusedRemoved(withStep(draft, due), facts, removable);
}

/** Finds what would keep the build from running, before any machine is paid for. */
async function checkedBuild(
  session: CommandSession,
  cluster: Cluster,
  pool: Pool,
  identity: Pick<Image, 'key' | 'name'>,
): Promise<PoolImage> {
  const { simulated, features } = definitionOf(cluster.cloud.provider);
  const template = templateToBuild(cluster, pool);
  if (cluster.resolution.pools.some(({ name, windows }) => name === pool.name && windows))
    throw new MusterError('config', describeFault(template, pool.name, onlyLinux));
  if (!simulated) requireReachable(template, features);
  await checkBake(template, roles, { features, simulated }, session.config().secrets);
  const { resolution } = await preflight(session, cluster.cloud, template);
  const image = { ...identity, baked: bakedBy(roles, { template, resolution }) };
  return { pool: pool.name, image, builder: { resolution, createdBy: session.actor } };
}

function withStep(draft: Draft, images: PoolImage[]): Draft {
  if (images.length === 0) return draft;
  const { cluster } = draft;
  const stages: Draft['stages'] = [...draft.stages, [{ kind: 'prebuild', images }]];
  const builds = buildsOf({ cluster, stages });
  const changes = images.map(({ pool, image: { name, baked } }): Change => {
    const builder = builds.find((build) => build.pool === pool)?.cluster.template.pools[0];
    if (!builder) return { effect: 'change', subject: pool, text: `start new nodes from the prebuilt image ${name}` };
    const base = cluster.template.pools.find((one) => one.name === pool)?.image;
    const text = `prebuild the image ${name}: install ${baked.join(', ')} on one ${builder.publicIp ? 'public' : 'private'} ${builder.sizes[0]} from ${base}`;
    return { effect: 'add', subject: pool, text: printable(text) };
  });
  const { simulated } = definitionOf(cluster.cloud.provider);
  const notes = builds.map(
    ({ pool, cluster: { name } }) =>
      `The builder for ${pool}, ${name}, is removed whatever happens.${simulated ? ' Nothing is run on a simulated builder.' : ''}`,
  );
  return {
    ...draft,
    stages,
    changes: [...draft.changes, ...changes],
    notes: [...draft.notes, ...notes],
    result: withoutAlready(draft.result),
    allowanceMs: (draft.allowanceMs ?? 0) + (builds.length > 0 ? buildAllowanceMs : 0),
  };
}

interface OldImage {
  image: Prebuilt;
  /** The clusters that use it, other than through the old machines of its own. */
  keptBy: string[];
}

interface Survey {
  session: CommandSession;
  imaging: Imaging;
  facts: Facts;
  /** What the cloud has of this cluster's. */
  own: readonly Image[];
}

function oldImages(survey: Survey, cluster: Cluster, current: readonly Prebuilt[]): Promise<OldImage[]> {
  const { session, imaging, facts, own } = survey;
  const { clusters } = session.snapshot;
  const others = clusters
    .keys()
    .flatMap((name) => (name === cluster.name ? [] : (clusters.inspect(name)?.record ?? [])));
  const known: Prebuilt[] = [...own.map(({ key, name }) => ({ key, name, pool: null })), ...(cluster.prebuilt ?? [])];
  const old = new Map(known.map((image) => [image.key, image]));
  for (const { key } of current) old.delete(key);
  return Promise.all(
    [...old.values()].map(async (image): Promise<OldImage> => {
      const found = own.find(({ key }) => key === image.key);
      const running = found ? await imaging.usersOf(found) : [];
      const naming = [cluster, ...others].flatMap((record) => (found && namesImage(record, found) ? record.name : []));
      const ofPool = facts.inventory.machines.filter((one) => !isLeaving(one) && (image.pool ?? one.pool) === one.pool);
      const machines = running.length === 0 ? [] : (image.machines ?? ofPool.map(({ id }) => id));
      const keptBy = [...naming, ...running.filter((name) => name !== cluster.name)];
      return {
        image: { ...image, machines },
        keptBy: keptBy.map((name) => (session.sees(name) ? name : 'another cluster')),
      };
    }),
  );
}
