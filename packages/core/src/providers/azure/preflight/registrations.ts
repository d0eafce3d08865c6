import { get } from '@azure/arm-resources/api/providers';
import type { Demand } from '../../../cloud/demand.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { optionalLook } from '../../../cloud/optional-look.ts';
import type { AzureSession } from '../session.ts';

/** A cluster whose network exists has passed this. A provider that is still registering may already work here. */
export function checkRegistrations(session: AzureSession, demands: readonly Demand[]): Promise<Findings> {
  const isNew = demands.some(({ network }) => network);
  return checkNamespaces(session, isNew ? ['Microsoft.Compute', 'Microsoft.Network'] : []);
}

export async function checkNamespaces(session: AzureSession, namespaces: string[]): Promise<Findings> {
  const findings: Findings = { faults: [], notes: [] };
  const faults = namespaces.map(async (namespace) => {
    const provider = await optionalLook(
      findings,
      { subject: `The registration of ${namespace}`, permission: 'Microsoft.Resources/subscriptions/providers/read' },
      session.attempt(`read ${namespace}`, get(session.arm, namespace)),
    );
    if (!/^(NotRegistered|Unregistered)$/i.test(provider?.registrationState ?? '')) return [];
    const command = `az provider register --namespace ${namespace} --subscription ${session.settings.subscription} --wait`;
    return [`The subscription has not registered ${namespace}. Run \`${command}\`, which costs nothing.`];
  });
  findings.faults.push(...(await Promise.all(faults)).flat());
  return findings;
}
