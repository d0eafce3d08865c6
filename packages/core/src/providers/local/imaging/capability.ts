import { createReadStream, rmSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { MusterError } from '../../../base/errors.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Disk } from '../../../cloud/disk.ts';
import type { Imaging, UploadWatch } from '../../../cloud/imaging.ts';
import type { Boot, NewImage } from '../../../model/image.ts';
import { lackOfSpace } from '../capacity.ts';
import { streamTo } from '../file-stream.ts';
import type { LocalHost } from '../host.ts';
import { files, isRunning, keyOf, ownMachine } from '../machines.ts';
import { bytesOf, copyDisk, gigabyte } from '../qemu/disks.ts';
import type { LocalImage } from '../records.ts';

export function openImaging(host: LocalHost): Imaging {
  const make = (
    image: NewImage,
    boot: Boot,
    watch: NetworkWatch,
    write: (file: string) => Promise<void>,
  ): Promise<LocalImage> => host.attempt(`make the image ${image.name}`, makeImage(host, image, boot, write), watch);
  return {
    list: () => host.images.getMany(),
    async check(bytes) {
      const lack = lackOfSpace(host, bytes);
      if (lack) throw new MusterError('invalid', lack);
    },
    async capture(cluster, machineId, image, watch) {
      const machine = await ownMachine(host, cluster, machineId);
      if (await isRunning(host, machine))
        throw new MusterError('conflict', `${machineId} is running. Power it off first.`);
      return make(image, machine.boot, watch, (file) =>
        copyDisk(host.path(keyOf(machine, files.disk)), file, watch.signal),
      );
    },
    upload: (image, disk, boot, watch) => make(image, boot, watch, (file) => copyIn(disk, file, watch)),
    async usersOf({ id }) {
      const users = (await host.machines.getMany()).filter(({ image }) => image === id);
      return [...new Set(users.map(({ clusterName }) => clusterName))];
    },
    async remove({ key }) {
      // Unfinished first, so that no image is ever listed as ready without its disk.
      if (!(await host.images.update(key, (image) => image && { ...image, state: 'unfinished' }))) return;
      rmSync(host.diskOf('images', key), { force: true });
      await host.images.delete(key);
    },
  };
}

async function makeImage(
  host: LocalHost,
  { key, name, baked }: NewImage,
  boot: Boot,
  write: (file: string) => Promise<void>,
): Promise<LocalImage> {
  const id = `img-${key.slice(0, 8)}`;
  const begun = (await host.images.get(key)) ?? {
    key,
    name,
    baked,
    id,
    boot,
    state: 'unfinished',
    sizeGb: null,
    createdAt: Date.now(),
  };
  if (begun.state === 'ready') return begun;
  await host.images.put(key, begun);
  await host.writeDisk('images', key, write);
  const sizeGb = Math.ceil((await bytesOf(host.diskOf('images', key))) / gigabyte);
  const image: LocalImage = { ...begun, state: 'ready', sizeGb };
  await host.images.put(key, image);
  return image;
}

async function copyIn(disk: Disk, out: string, { signal, progress }: UploadWatch): Promise<void> {
  const { path, bytes } = await disk.asQcow2();
  const source = createReadStream(path, { highWaterMark: 2 ** 20 });
  const copied = pipeline(source, streamTo(out), { signal });
  source.on('data', () => progress(source.bytesRead, bytes));
  await copied;
}
