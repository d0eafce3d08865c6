import type { Imaging } from '../../../cloud/imaging.ts';
import type { AwsSession } from '../session.ts';
import { jobRunner } from '../wait.ts';
import { capture } from './capture.ts';
import { listImages } from './listing.ts';
import { remove, usersOf } from './remove.ts';
import { check, upload } from './upload.ts';

export function openImaging(session: AwsSession): Imaging {
  const { attempt } = session;
  const run = jobRunner(session);
  return {
    list: () => attempt('list the images', listImages(session)),
    check: async (bytes) => check(bytes),
    capture: (cluster, id, wanted, watch) =>
      run(`make the image ${wanted.name}`, watch, (job) => capture(job, cluster, id, wanted)),
    upload: (wanted, disk, boot, watch) =>
      run(`import ${wanted.name}`, watch, (job) => upload({ ...job, watch, wanted, disk }, boot)),
    usersOf: (image) => attempt(`find what uses ${image.name}`, usersOf(session, image)),
    remove: (image, watch) => run(`delete the image ${image.name}`, watch, (job) => remove(job, image)),
  };
}
