import { filesystemsOf } from '../../../engine/clouds.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { asTask } from '../../../engine/runner/tasks.ts';
import type { StepOf } from '../../../model/plan.ts';
import { droppedFilesystems, filesystemNamed, isOwnVolume } from '../../../model/volume.ts';
import { VolumeClient } from '../../volumes/index.ts';

// One file system after another, since a cluster's mount targets may share a firewall that the first one makes.

export async function connect(run: Run, step: StepOf<'connect'>): Promise<void> {
  const [client, filesystems] = [await VolumeClient.open(run), await filesystemsOf(run.provider, run.cluster.cloud)];
  for (const planned of step.filesystems) {
    await asTask(run, `file system ${planned.name}`, async () => {
      const { name, create } = planned;
      // The plan's listing may have lacked one that an earlier operation made or took over.
      const own = filesystemNamed(run.cluster, name, [...(await client.list()).values()]);
      const key = own?.key ?? planned.key;
      const found =
        create && (!own || own.state === 'creating')
          ? await client.call('create', { key, name }, (watch) =>
              filesystems.create(run.cluster, { key, name, ...create }, watch),
            )
          : (own ?? (await client.find(planned)));
      run.meter.seeVolume(key, found);
      await client.requireReusable(found);
      const filesystem = await client.takeOver(found);
      await client.call('connect', filesystem, (watch) => filesystems.connect(run.cluster, filesystem, watch));
    });
  }
}

export async function disconnect(run: Run, { all }: StepOf<'disconnect'>): Promise<void> {
  const { cluster } = run;
  // A node hangs on a mount whose server has gone.
  if (!all && cluster.readiness?.failure) {
    const message = `The setup failed, so the file systems that ${cluster.name} has dropped keep their mount targets until the next \`muster up ${cluster.name}\`.`;
    return run.record({ type: 'warning', message });
  }
  const [client, filesystems] = [await VolumeClient.open(run), await filesystemsOf(run.provider, cluster.cloud)];
  const listing = [...(await client.list()).values()];
  // One with no mount target may still have other parts of a connection that broke off.
  const due = all
    ? listing.filter((volume) => volume.shared && isOwnVolume(volume, cluster))
    : droppedFilesystems(cluster, listing);
  for (const filesystem of due)
    await asTask(run, `disconnect ${filesystem.name}`, () =>
      client.call('disconnect', filesystem, (watch) => filesystems.disconnect(cluster, filesystem, watch)),
    );
}
