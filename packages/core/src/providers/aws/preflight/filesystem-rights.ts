import { MusterError } from '../../../base/errors.ts';
import { listed } from '../../../base/wording.ts';
import type { Demand } from '../../../cloud/demand.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { volumeTagKeys } from '../../../cloud/volume-tags.ts';
import { managedOf } from '../../../model/filesystem.ts';
import type { AwsSession } from '../session.ts';
import { askSimulator, type NeededAction } from './simulator.ts';

/** For a plan that makes or connects a file system. EFS has no dry run, so only a denied listing is certain. */
export async function checkFilesystemRights(session: AwsSession, demand: Demand, findings: Findings): Promise<void> {
  const { cluster, network, filesystems } = demand;
  if (!filesystems && !(network && managedOf(cluster.template).length > 0)) return;
  const { openFilesystems } = await import('../filesystems/capability.ts');
  try {
    await openFilesystems(session).list();
  } catch (error) {
    if (!(error instanceof MusterError)) throw error;
    findings[error.kind === 'auth' ? 'faults' : 'notes'].push(error.message);
    return;
  }
  const makes = filesystems?.some(({ isNew }) => isNew) ?? true;
  const question = { cluster, needs: needsOf(makes), subject: 'The right to make and delete file systems' };
  const denied = await askSimulator(session, question, findings);
  if (denied.length > 0)
    findings.notes.push(
      `IAM's simulator denies these credentials ${listed(denied)}, so a file system may fail once the network is billed, or outlast its deletion. Grant them the policy in Muster's docs/iam-policy-filesystems.json first.`,
    );
}

function needsOf(makes: boolean): NeededAction[] {
  const context = { [`aws:RequestTag/${volumeTagKeys.key}`]: '0', [`aws:ResourceTag/${volumeTagKeys.key}`]: '0' };
  const inEfs = [...(makes ? ['CreateFileSystem'] : []), 'CreateMountTarget', 'DeleteMountTarget', 'DeleteFileSystem'];
  return [
    ...inEfs.map((name) => ({ action: `elasticfilesystem:${name}`, resource: 'file-system/fs-0', context })),
    { action: 'ec2:CreateSecurityGroup', resource: 'security-group/sg-0', context },
    { action: 'ec2:AuthorizeSecurityGroupIngress', resource: 'security-group/sg-0', context },
  ];
}
