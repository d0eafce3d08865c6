import type { Filesystems } from '../../../cloud/filesystems.ts';
import type { AzureSession } from '../session.ts';
import { runJob } from '../wait.ts';
import { listFilesystems } from './accounts.ts';
import { connect, disconnect, sourceOf } from './endpoints.ts';
import { change, create, remove } from './lifecycle.ts';

export function openFilesystems(session: AzureSession): Filesystems {
  return {
    list: () => session.attempt('list the file systems', listFilesystems(session)),
    create: (cluster, desired, watch) =>
      runJob(session, watch, `make the file system ${desired.name}`, (job) => create(job, cluster, desired)),
    connect: (cluster, filesystem, watch) =>
      runJob(session, watch, `connect ${filesystem.name}`, (job) => connect(job, cluster, filesystem)),
    disconnect: (cluster, filesystem, watch) =>
      runJob(session, watch, `disconnect ${filesystem.name}`, (job) => disconnect(job, cluster, filesystem)),
    sourceOf: (cluster, filesystem) =>
      session.attempt(`find the address of ${filesystem.name}`, sourceOf(session, cluster, filesystem)),
    change: (filesystem, desired, watch) =>
      runJob(session, watch, `change ${filesystem.name}`, (job) => change(job, filesystem, desired)),
    remove: (filesystem, watch) =>
      runJob(session, watch, `delete ${filesystem.name}`, (job) => remove(job, filesystem)),
  };
}
