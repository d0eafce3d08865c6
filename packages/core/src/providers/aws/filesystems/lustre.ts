import { DescribeFileSystemsCommand, type FileSystem, FSxClient } from '@aws-sdk/client-fsx';
import { MusterError } from '../../../base/errors.ts';
import type { MountSource } from '../../../model/filesystem.ts';
import { tolerating } from '../errors.ts';
import type { AwsSession } from '../session.ts';

/** A misconfigured one has lost its link to S3, and still serves what it holds. */
const mountableStates = ['AVAILABLE', 'UPDATING', 'MISCONFIGURED'];

export async function findLustre(session: AwsSession, id: string): Promise<{ lustre: FileSystem } | { fault: string }> {
  const fsx = session.connect((config) => new FSxClient(config));
  const reply = await tolerating(
    /^FileSystemNotFound$/,
    fsx.send(new DescribeFileSystemsCommand({ FileSystemIds: [id] })),
  );
  const lustre = reply?.FileSystems?.find(({ FileSystemId }) => FileSystemId === id);
  const { region } = session.settings;
  if (!lustre)
    return {
      fault: `This account has no FSx file system ${id} in ${region}. See \`aws fsx describe-file-systems --region ${region}\`.`,
    };
  const { FileSystemType: type, Lifecycle: state = 'UNKNOWN' } = lustre;
  if (type !== 'LUSTRE')
    return {
      fault: `${id} is of the type ${type}, and not Lustre. If it serves NFS, name it with \`nfs: SERVER:/PATH\`.`,
    };
  if (!mountableStates.includes(state))
    return { fault: `${id} is ${state}, and cannot be mounted. Try again once the FSx console shows it as available.` };
  return { lustre };
}

export async function lustreSource(session: AwsSession, id: string): Promise<MountSource> {
  const found = await findLustre(session, id);
  if ('fault' in found) throw new MusterError('conflict', found.fault);
  const { DNSName, LustreConfiguration } = found.lustre;
  const name = LustreConfiguration?.MountName;
  if (!DNSName || !name) throw new Error('the reply names no address to mount');
  return { type: 'lustre', source: `${DNSName}@tcp:/${name}`, options: ['relatime', 'flock'] };
}
