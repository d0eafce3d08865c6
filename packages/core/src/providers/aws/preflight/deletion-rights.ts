import { listed } from '../../../base/wording.ts';
import type { Demand } from '../../../cloud/demand.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { volumeTagKeys } from '../../../cloud/volume-tags.ts';
import { gatewayOf } from '../../../model/template.ts';
import { hasNatGateway } from '../details.ts';
import { stackName } from '../network/listing.ts';
import type { AwsSession } from '../session.ts';
import { askSimulator, type NeededAction } from './simulator.ts';

// A dry run of a deletion needs a real id, and a server that ignores `DryRun` would carry it out. So IAM's simulator is
// asked.

/** For a new cluster: notes what these credentials could make, and then not delete. */
export async function checkDeletionRights(session: AwsSession, demand: Demand, findings: Findings): Promise<void> {
  if (!demand.network) return;
  const question = { cluster: demand.cluster, needs: deletionsFor(demand), subject: 'The right to delete the cluster' };
  const denied = await askSimulator(session, question, findings);
  if (denied.length > 0)
    findings.notes.push(
      `IAM's simulator denies these credentials ${listed(denied)}, so \`destroy\` may fail and leave billed resources. Grant them the policy in Muster's docs/iam-policy.json first.`,
    );
}

/** The actions that end a charge. */
function deletionsFor({ cluster, volumes }: Demand): NeededAction[] {
  const byStack = { 'aws:CalledVia': ['cloudformation.amazonaws.com'] };
  const hasNat = hasNatGateway(cluster);
  const hasAddress = hasNat || gatewayOf(cluster.template)?.role === 'hub';
  const ofVolume = { [`aws:ResourceTag/${volumeTagKeys.key}`]: cluster.id };
  return [
    { action: 'cloudformation:DeleteStack', resource: `stack/${stackName(cluster)}/0` },
    { action: 'ec2:TerminateInstances', resource: 'instance/i-0' },
    ...(hasNat ? [{ action: 'ec2:DeleteNatGateway', resource: 'natgateway/nat-0', context: byStack }] : []),
    ...(hasAddress ? [{ action: 'ec2:ReleaseAddress', resource: 'elastic-ip/eipalloc-0', context: byStack }] : []),
    ...(volumes.length > 0 ? [{ action: 'ec2:DeleteVolume', resource: 'volume/vol-0', context: ofVolume }] : []),
  ];
}
