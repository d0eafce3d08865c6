import { MusterError } from '../../../model/errors.ts';
import type { Volume } from '../../../model/volume.ts';
import type { NetworkWatch } from '../../contract.ts';
import { pollUntil } from '../../poll.ts';
import { patienceFor } from '../patience.ts';
import { findServer, type Server } from '../servers.ts';
import type { Session } from '../session.ts';
import { awaitsConfirmation, isBusy } from '../states.ts';
import { failureTo } from './failure.ts';
import { attachmentPath, isHeldBy, settled } from './listing.ts';

/** A resize that is reverted goes back to the attachments that it began with, so it must be confirmed too. */
function isAtRest(server: Server): boolean {
  return !isBusy(server) && !awaitsConfirmation(server);
}

export async function attach(
  session: Session,
  volume: Volume,
  { machineId, device }: { machineId: string; device: string | null },
  watch: NetworkWatch,
): Promise<void> {
  const { id, name, machineId: holder } = await settled(session, volume, watch);
  if (holder === machineId) return;
  if (holder !== null) throw new MusterError('conflict', `${name} is attached to ${holder}.`);
  await pollUntil(patienceFor(session, watch, `the server ${machineId} to be ready for ${name}`), async () => {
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

export async function detach(session: Session, volume: Volume, watch: NetworkWatch): Promise<void> {
  const { id, name, machineId } = volume;
  if (machineId === null) return;
  const awaited = `the server ${machineId} to end its resize or other task, before ${name} is detached`;
  const isHeld = await pollUntil(patienceFor(session, watch, awaited), async () => {
    const server = await findServer(session, machineId);
    return server ? isAtRest(server) && { byNova: isHeldBy(server, id) } : { byNova: false };
  });
  if ((await settled(session, volume, watch)).machineId !== machineId) return;
  if (isHeld.byNova) await session.delete('compute', attachmentPath(machineId, id));
  // With no server left to ask, Cinder may still be catching up.
  else
    await pollUntil(
      patienceFor(session, watch, `Cinder to free ${name} from ${machineId}`),
      async () => (await settled(session, volume, watch)).machineId !== machineId,
    );
  const now = await settled(session, volume, watch);
  if (now.machineId === machineId) throw await failureTo(session, 'detach', now);
}
