import { MusterError } from '../../../base/errors.ts';
import { filesystemsOf } from '../../../engine/clouds.ts';
import type { Run } from '../../../engine/runner/run.ts';
import type { Filesystem, MountSource, SharedMount } from '../../../model/filesystem.ts';
import { filesystemNamed } from '../../../model/volume.ts';
import { VolumeClient } from '../../volumes/index.ts';

/** A write waits for a server that is away, and is not lost. The version is the newest that the server has. */
const nfsOptions = ['hard', 'timeo=600', 'retrans=2'];

/** A run asks again for each batch of nodes that joins, but only a new zone changes the answer. */
const answers = new WeakMap<Run, { zones: string; mounts: Promise<SharedMount[]> }>();

export function mountsFor(run: Run): Promise<SharedMount[]> {
  const zones = JSON.stringify(run.cluster.resolution);
  const last = answers.get(run);
  const lookUpAll = async (): Promise<SharedMount[]> => {
    const mounts: SharedMount[] = [];
    for (const filesystem of run.cluster.template.filesystems ?? []) {
      const { name, mount, pools, readOnly, options } = filesystem;
      const source = await sourceOf(run, filesystem);
      mounts.push({ name, mount, pools, readOnly, ...source, options: [...source.options, ...options] });
    }
    return mounts;
  };
  // After the last look-up, so that no two make the same mount target.
  const mounts = last?.mounts.then((known) => (last.zones === zones ? known : lookUpAll()), lookUpAll) ?? lookUpAll();
  answers.set(run, { zones, mounts });
  return mounts;
}

async function sourceOf(run: Run, { name, origin }: Filesystem): Promise<MountSource> {
  if (origin.kind === 'nfs') return { type: 'nfs', source: `${origin.server}:${origin.path}`, options: nfsOptions };
  const { cluster } = run;
  const [client, filesystems] = [await VolumeClient.open(run), await filesystemsOf(run.provider, cluster.cloud)];
  if (origin.kind === 'lustre') {
    const source = await client.patiently(async () => filesystems.lustreSource?.(origin.id));
    if (source) return source;
    throw new MusterError('refused', `${cluster.cloud.name} has no Lustre for ${name}. Remove it from the template.`);
  }
  const filesystem = filesystemNamed(cluster, name, await client.patiently(() => filesystems.list()));
  if (!filesystem)
    throw new MusterError(
      'conflict',
      `The cloud lists no file system ${cluster.name}/${name} to mount. \`muster up ${cluster.name}\` makes an empty one.`,
    );
  // A pool may have reached another zone since it was connected.
  await client.call('connect', filesystem, (watch) => filesystems.connect(cluster, filesystem, watch));
  return client.patiently(() => filesystems.sourceOf(cluster, filesystem));
}
