import type { Imaging } from '../../../cloud/imaging.ts';
import type { AzureSession } from '../session.ts';
import { runJob } from '../wait.ts';
import { capture } from './capture.ts';
import { listImages, usersOf } from './listing.ts';
import { remove } from './remove.ts';
import { checkImport, upload } from './upload.ts';

export function openImaging(session: AzureSession): Imaging {
  return {
    list: () => session.attempt('list the images', listImages(session)),
    check: async (bytes) => checkImport(bytes),
    capture: (cluster, machineId, image, watch) =>
      runJob(session, watch, `capture the image ${image.name}`, (job) => capture(job, cluster, machineId, image)),
    upload: (image, disk, boot, watch) =>
      runJob(session, watch, `import the image ${image.name}`, (job) => upload(job, { image, disk, boot, watch })),
    usersOf: (image) => session.attempt(`find the users of ${image.name}`, usersOf(session, image)),
    remove: (image, watch) =>
      runJob(session, watch, `delete the image ${image.name}`, (job) => remove(job, image, watch)),
  };
}
