import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Filesystems } from '../../../cloud/filesystems.ts';
import type { AwsSession } from '../session.ts';
import { change } from './change.ts';
import { type EfsJob, withEfs } from './client.ts';
import { connect, disconnect } from './connection.ts';
import { create, remove } from './lifecycle.ts';
import { listFilesystems } from './listing.ts';
import { sourceOf } from './source.ts';
import { checkLabels } from './tags.ts';

export function openFilesystems(aws: AwsSession): Filesystems {
  const session = withEfs(aws);
  const { attempt } = session;
  const run = <T>(
    deed: string,
    { name }: { name: string },
    watch: NetworkWatch,
    work: (job: EfsJob) => Promise<T>,
  ): Promise<T> => attempt(`${deed} the file system ${name}`, work({ ...session, watch }), watch);
  return {
    list: () => attempt('list the file systems', listFilesystems(session)),
    create: (cluster, desired, watch) => run('make', desired, watch, (job) => create(job, cluster, desired)),
    connect: (cluster, filesystem, watch) =>
      run('connect', filesystem, watch, (job) => connect(job, cluster, filesystem)),
    disconnect: (cluster, filesystem, watch) =>
      run('disconnect', filesystem, watch, (job) => disconnect(job, cluster, filesystem)),
    sourceOf: (cluster, filesystem) =>
      attempt(`find the address of ${filesystem.name}`, sourceOf(session, cluster, filesystem)),
    checkLabels,
    change: (filesystem, desired, watch) => run('change', filesystem, watch, (job) => change(job, filesystem, desired)),
    remove: (filesystem, watch) => run('delete', filesystem, watch, (job) => remove(job, filesystem)),
    async lustreSource(id) {
      const { lustreSource } = await import('./lustre.ts');
      return attempt(`look up ${id}`, lustreSource(session, id));
    },
  };
}
