import type { Call } from './wire.ts';

const actions: [action: string, pattern: RegExp][] = [
  ['CreateFileSystem', /^POST file-systems$/],
  ['DescribeFileSystems', /^GET file-systems$/],
  ['DeleteFileSystem', /^DELETE file-systems\/(?<FileSystemId>[^/]+)$/],
  ['CreateMountTarget', /^POST mount-targets$/],
  ['DescribeMountTargets', /^GET mount-targets$/],
  ['DeleteMountTarget', /^DELETE mount-targets\/(?<MountTargetId>[^/]+)$/],
  ['DescribeMountTargetSecurityGroups', /^GET mount-targets\/(?<MountTargetId>[^/]+)\/security-groups$/],
  ['TagResource', /^POST resource-tags\/(?<FileSystemId>[^/]+)$/],
  ['UntagResource', /^DELETE resource-tags\/(?<FileSystemId>[^/]+)$/],
];

/** EFS spreads a call over its method, path, query and body. `params` has them all. */
export function readEfsCall(rest: NonNullable<Call['rest']>): Pick<Call, 'action' | 'params' | 'rest'> {
  const [path, query] = rest.path.replace('/2015-02-01/', '').split('?');
  const line = `${rest.method} ${path}`;
  const [action, pattern] = actions.find(([, each]) => each.test(line))!;
  const body = JSON.parse(rest.body.toString() || '{}');
  const params = { ...pattern.exec(line)!.groups, ...Object.fromEntries(new URLSearchParams(query)), ...body };
  return { action, params, rest };
}

/** The tags that a call gives. */
export function efsTagsIn({ params }: Call): Record<string, string> {
  const tags: any = params.Tags ?? [];
  return Object.fromEntries(tags.map(({ Key, Value }) => [Key, Value]));
}
