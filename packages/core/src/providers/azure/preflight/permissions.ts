import { listed, printable } from '../../../base/wording.ts';
import type { Demand } from '../../../cloud/demand.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { optionalLook } from '../../../cloud/optional-look.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { findGroup, readGroup } from '../groups.ts';
import { groupName, volumeGroupName } from '../names.ts';
import { networkResources } from '../network/template.ts';
import { allows, listRoles } from '../permissions.ts';
import type { AzureSession } from '../session.ts';

const groupType = 'Microsoft.Resources/subscriptions/resourceGroups';
const mostNamed = 8;
const fix = "Grant them the role in Muster's docs/azure-role.json.";

/** The types of resource that a plan makes in one group. One that is still to be made has only the subscription's roles. */
export interface GroupNeeds {
  group: string | undefined;
  types: string[];
  /** What else making them takes. */
  actions?: string[];
}

/** Only what is made is checked. A right to change a VM may have been granted on that VM alone. */
export function checkPermissions(session: AzureSession, demand: Demand): Promise<Findings> {
  const makesVolumes = demand.volumes.some(({ isNew }) => isNew);
  return checkNeeds(session, [
    needsOfCluster(session, demand),
    ...(makesVolumes ? [needsInVolumeGroup(session, demand.cluster, ['Microsoft.Compute/disks'])] : []),
  ]);
}

export async function checkNeeds(session: AzureSession, all: Promise<GroupNeeds | undefined>[]): Promise<Findings> {
  const findings: Findings = { faults: [], notes: [] };
  const check = async (looking: Promise<GroupNeeds | undefined>): Promise<void> => {
    const needs = await looking;
    if (!needs) return;
    const roles = await listRoles(session, needs.group);
    const place = needs.group === undefined ? 'the subscription' : `the resource group ${printable(needs.group)}`;
    if (roles.length === 0) {
      findings.notes.push(`Permissions were not checked: Azure lists no role of these credentials in ${place}.`);
      return;
    }
    const lacking = (verb: string, more: string[] = []): string[] =>
      [...new Set(needs.types)]
        .map((type) => `${type}/${verb}`)
        .concat(more)
        .filter((action) => !allows(roles, action));
    const [writes, deletes] = [lacking('write', needs.actions), lacking('delete')];
    if (writes.length > 0)
      findings.faults.push(`These credentials lack ${listed(writes, mostNamed)} in ${place}. ${fix}`);
    else if (deletes.length > 0)
      findings.notes.push(
        `These credentials lack ${listed(deletes, mostNamed)} in ${place}, so they cannot delete all that this makes. ${fix}`,
      );
  };
  const about = { subject: 'The role of these credentials', permission: 'Microsoft.Authorization/permissions/read' };
  await Promise.all(
    all.map((needs) => optionalLook(findings, about, session.attempt('read the permissions', check(needs)))),
  );
  return findings;
}

async function needsOfCluster(
  session: AzureSession,
  { cluster, network, machines }: Demand,
): Promise<GroupNeeds | undefined> {
  const types = machines.some(({ action }) => action === 'launch') ? ['Microsoft.Compute/virtualMachines'] : [];
  if (network) {
    const parts = networkResources(cluster, session.settings, groupName(cluster)).map(({ type }) => type);
    return { group: undefined, types: [groupType, 'Microsoft.Resources/deployments', ...parts, ...types] };
  }
  const group = types.length > 0 ? await findGroup(session, cluster) : undefined;
  return group && { group: group.name, types };
}

export async function needsInVolumeGroup(
  session: AzureSession,
  cluster: Cluster,
  types: string[],
): Promise<GroupNeeds> {
  const group = await readGroup(session, volumeGroupName(cluster));
  return { group: group?.name, types: [...(group ? [] : [groupType]), ...types] };
}
