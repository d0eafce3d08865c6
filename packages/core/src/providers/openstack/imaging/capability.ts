import type { Imaging } from '../../../cloud/imaging.ts';
import type { OpenStackSession } from '../session.ts';
import { capture } from './capture.ts';
import { list, usersOf } from './listing.ts';
import { remove } from './remove.ts';
import { check, upload } from './upload.ts';

export function openImaging(session: OpenStackSession): Imaging {
  const { attempt } = session;
  return {
    list: () => attempt('list the images', list(session)),
    check: (bytes) => attempt('check the disk', check(session, bytes)),
    capture: (cluster, machineId, image, watch) =>
      attempt(`capture ${image.name}`, capture(session, { cluster, machineId }, image, watch), watch),
    upload: (image, disk, boot, watch) =>
      attempt(`upload ${image.name}`, upload(session, image, { disk, boot }, watch), watch),
    usersOf: (image) => attempt(`find what uses ${image.name}`, usersOf(session, image)),
    remove: (image, watch) => attempt(`delete ${image.name}`, remove(session, image, watch), watch),
  };
}
