import type { Demand } from '../../../cloud/demand.ts';
import type { Findings } from '../../../cloud/findings.ts';
import type { AzureSession } from '../session.ts';
import { checkPermissions } from './permissions.ts';
import { checkPolicies } from './policies.ts';
import { checkQuotas } from './quotas.ts';
import { checkRegistrations } from './registrations.ts';
import { checkSets } from './sets.ts';

export async function preflight(session: AzureSession, demands: readonly Demand[]): Promise<Findings> {
  const all = await Promise.all([
    checkRegistrations(session, demands),
    ...demands.flatMap((demand) => [checkPermissions(session, demand), checkPolicies(session, demand)]),
    ...demands.map(async (demand) => checkSets(demand)),
    ...demands.map((demand) => checkAnyFilesystems(session, demand)),
    checkQuotas(session, demands),
    session.signInNotes().then((notes): Findings => ({ faults: [], notes })),
  ]);
  return {
    faults: [...new Set(all.flatMap(({ faults }) => faults))],
    notes: [...new Set(all.flatMap(({ notes }) => notes))],
  };
}

async function checkAnyFilesystems(session: AzureSession, demand: Demand): Promise<Findings> {
  if (!demand.filesystems) return { faults: [], notes: [] };
  const { checkFilesystems } = await import('../filesystems/preflight.ts');
  return checkFilesystems(session, demand);
}
