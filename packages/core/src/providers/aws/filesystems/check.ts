import type { Findings } from '../../../cloud/findings.ts';
import { type Filesystem, isMountedIn } from '../../../model/filesystem.ts';
import type { NetworkPlacement } from '../network/placement.ts';
import type { AwsSession } from '../session.ts';
import { faultsOfEfsTags } from './tags.ts';
import { defaultEfsType, efsTypes } from './types.ts';

const notesOnModes = {
  elastic: (name: string): string =>
    `Cost: AWS also bills each GB that nodes read or write in ${name}. \`type: efs-bursting\` has no such charge, but is slow while it holds little.`,
  bursting: (name: string): string =>
    `Once its burst credits are spent, ${name} moves 50 KiB/s for each GB that it holds, and at least 1 MiB/s.`,
};

/** The part of `resolve` that is about file systems. Without a placement, what depends on the network is left out. */
export async function checkFilesystems(
  session: AwsSession,
  filesystems: readonly Filesystem[],
  placement: NetworkPlacement | null,
  findings: Findings,
): Promise<void> {
  for (const filesystem of filesystems) {
    const { name, origin } = filesystem;
    if (origin.kind === 'lustre') await checkLustre(session, filesystem, origin.id, placement, findings);
    const mode = origin.kind === 'managed' && efsTypes.get(origin.type ?? defaultEfsType);
    if (!mode) continue;
    findings.notes.push(notesOnModes[mode](name));
    findings.faults.push(
      ...faultsOfEfsTags(session.settings.tags ?? {}).map((fault) => `filesystems.${name}: ${fault}`),
    );
  }
}

async function checkLustre(
  session: AwsSession,
  { name, pools }: Filesystem,
  id: string,
  placement: NetworkPlacement | null,
  { faults, notes }: Findings,
): Promise<void> {
  const [{ findLustre }, { checkReach }] = await Promise.all([import('./lustre.ts'), import('./lustre-reach.ts')]);
  const found = await findLustre(session, id);
  const key = `filesystems.${name}.lustre`;
  if ('fault' in found) faults.push(`${key}: ${found.fault}`);
  if ('fault' in found || !placement) return;
  const places = placement.places.filter(({ pool }) => isMountedIn({ pools }, pool));
  const reach = await checkReach(session, found.lustre, { ...placement, places });
  faults.push(...reach.faults.map((fault) => `${key}: ${fault}`));
  notes.push(...reach.notes);
}
