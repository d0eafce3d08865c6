import { MusterError } from '../../../base/errors.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import { pollUntil } from '../../../cloud/poll.ts';
import type { Volume } from '../../../model/volume.ts';
import { findServer, type NovaServer } from '../servers.ts';
import type { OpenStackSession } from '../session.ts';
import { awaitsConfirmation, isBusy } from '../states.ts';
import { waitOptions } from '../wait.ts';
import { failureTo } from './failure.ts';
import { attachmentPath, isHeldBy, settled } from './listing.ts';

/** A resize that is reverted goes back to the attachments that it began with, so it must be confirmed too. */
function isAtRest(server: NovaServer): boolean {
  return !isBusy(server) && !awaitsConfirmation(server);
}

export async function attach(
  session: OpenStackSession,
  volume: Volume,
  { machineId, device }: { machineId: string; device: string | null },
  watch: NetworkWatch,
): Promise<void> {
  const { id, name, machineId: holder } = await settled(session, volume, watch);
  if (holder === machineId) return;
  if (holder !== null) throw new MusterError('conflict', `${name} is attached to ${holder}.`);
  await pollUntil(waitOptions(session, watch, `the server ${machineId} to be ready for ${name}`), async () => {
    const server = await findServer(session, machineId);
    if (!server) throw new MusterError('conflict', `The server ${machineId} is gone.`);
    // Nova forgets a detached volume a moment after Cinder has freed it.
    return isAtRest(server) && !isHeldBy(server, id);
  });
  const body = { volumeAttachment: { volumeId: id, device: device ?? undefined } };
  await session.send({ service: 'compute', method: 'POST', path: attachmentPath(machineId), body });
  const now = await settled(session, volume, watch);
  if (now.machineId !== machineId) throw await failureTo(session, 'attach', now);
  if (device !== null && now.device !== device)
    watch.warn?.(
      `Nova gave ${name} the device ${now.device}, not ${device}. On KVM it always takes the first free one.`,
    );
}

export async function detach(session: OpenStackSession, volume: Volume, watch: NetworkWatch): Promise<void> {
  const { id, name, machineId } = volume;
  if (machineId === null) return;
  const awaited = `the server ${machineId} to end its resize or other task, before ${name} is detached`;
  const server = await pollUntil(waitOptions(session, watch, awaited), async () => {
    const found = await findServer(session, machineId);
    return found ? isAtRest(found) && found : null;
  });
  const isFree = async (): Promise<boolean> => (await settled(session, volume, watch)).machineId !== machineId;
  if (await isFree()) return;
  if (!server || !isHeldBy(server, id)) {
    // Nova has detached it, and only Nova may update Cinder.
    await pollUntil(waitOptions(session, watch, `Cinder to free ${name} from ${machineId}`), isFree);
    return;
  }
  await session.delete('compute', attachmentPath(machineId, id));
  const now = await settled(session, volume, watch);
  if (now.machineId === machineId) throw await failureTo(session, 'detach', now);
}
