import { toFault } from '../../base/errors.ts';
import { printable } from '../../base/wording.ts';
import type { Outcome, PowerAction } from '../../cloud/contract.ts';
import { hasStatus, outcomeOfError } from '../../cloud/http/errors.ts';
import { type MachineAction, type MachineChange, outcomeIfGone, reject } from '../../cloud/outcomes.ts';
import { rejectUnlessOwned } from '../../cloud/ownership.ts';
import type { Cluster } from '../../model/cluster.ts';
import { nodeName } from '../../model/names.ts';
import { shelvesWhenOff, toMachine } from './machines.ts';
import { deletePorts } from './network/ports.ts';
import { actOn, findServer, type NovaServer, serverPath, watchServer } from './servers.ts';
import type { OpenStackSession } from './session.ts';
import { awaitsConfirmation, isBusy, isShelved, powerOf } from './states.ts';
import { tagKeys } from './tags.ts';

/** Powers or deletes those of the servers that are the cluster's own. Each is read first, as the call depends on its state. */
export function changeNodes(session: OpenStackSession, { cluster, ids, action }: MachineChange): Promise<Outcome[]> {
  return Promise.all(ids.map((id) => changeNode(session, cluster, id, action)));
}

async function changeNode(
  session: OpenStackSession,
  cluster: Cluster,
  id: string,
  action: MachineAction,
): Promise<Outcome> {
  let server: NovaServer | undefined;
  try {
    server = await findServer(session, id);
  } catch (error) {
    return { status: 'rejected', fault: toFault(error) };
  }
  if (!server) return outcomeIfGone(action, id);
  if (!server.metadata) return reject('unavailable', `The Nova cell that holds ${id} is not answering.`);
  const rejection = rejectUnlessOwned(cluster, id, server.metadata[tagKeys.cluster]);
  if (rejection) return rejection;
  if (server.locked)
    return reject('invalid', `The server is locked. Unlock it with \`openstack server unlock ${id}\`.`);
  try {
    if (action === 'remove') return await removeServer(session, cluster, server);
    if (awaitsConfirmation(server))
      return reject(
        'invalid',
        `Its resize is not confirmed. Resume the command that began it, or run \`openstack server resize confirm ${id}\`.`,
      );
    if (server.status === 'ERROR' && action === 'on') return await recover(session, cluster, server);
    if (server.status === 'ERROR' && action === 'off' && shelvesWhenOff(session, server)) {
      // Nova shelves no server in ERROR, but it may stop one.
      if ((await stop(session, id))?.status !== 'SHUTOFF') return { status: 'accepted', id };
    }
    await actOn(session, id, requestFor(action, server, shelvesWhenOff(session, server)));
    return { status: 'accepted', id };
  } catch (error) {
    return action !== 'remove' && hasStatus(error, 404) ? outcomeIfGone(action, id) : outcomeOfError(error);
  }
}

/** Nova starts no server in `ERROR`. A hard reboot sets its guest up again, on the disks that it has. */
async function recover(session: OpenStackSession, cluster: Cluster, server: NovaServer): Promise<Outcome> {
  const { id, pool, number, alias } = toMachine(session, server, cluster.id);
  const target = printable(`${cluster.name}/${alias ?? nodeName(pool, number)}`);
  if (server['OS-SRV-USG:launched_at'] === null)
    return reject('invalid', `Nova cannot recover a server that it never started. Run \`muster rebuild ${target}\`.`);
  if (powerOf(server) === 'running')
    return reject(
      'invalid',
      `Nova reports the server as ERROR, but its guest is still running, and recovering it would reset it. When its work is done, run \`muster power off ${target}\`, and power it on again.`,
    );
  await actOn(session, id, { reboot: { type: 'HARD' } });
  return { status: 'accepted', id };
}

/** Nova asks the guest to shut down, and cuts its power if it has not after a minute. Returns the last state read. */
async function stop(session: OpenStackSession, id: string): Promise<NovaServer | undefined> {
  await actOn(session, id, { 'os-stop': null });
  return watchServer(session, id, (server) => !isBusy(server));
}

/** A deletion is a power cut, which would lose what the guest has yet to write to the volumes that outlive it. */
function needsCleanShutdown(server: NovaServer): boolean {
  const volumes = server['os-extended-volumes:volumes_attached'];
  return server.status === 'ACTIVE' && !isBusy(server) && volumes.some((volume) => !volume.delete_on_termination);
}

/** The server goes last. For as long as anything of a node is left it is listed, and so is removed again. */
async function removeServer(session: OpenStackSession, cluster: Cluster, server: NovaServer): Promise<Outcome> {
  const { id, metadata = {} } = server;
  const node = nodeName(metadata[tagKeys.pool] ?? '', Number(metadata[tagKeys.number]));
  if (needsCleanShutdown(server)) await stop(session, id);
  const warnings = [...(await deletePorts(session, cluster, node, id)), ...notesOnAddressesLeft(server)];
  await session.delete('compute', serverPath(id));
  return { status: 'accepted', id, ...(warnings.length > 0 && { warning: warnings.join(' ') }) };
}

/** ElastiCluster took any free address of the project's, and never released one. */
function notesOnAddressesLeft({ metadata = {}, addresses }: NovaServer): string[] {
  const held = tagKeys.claimed in metadata ? Object.values(addresses).flat() : [];
  return held
    .filter((address) => address['OS-EXT-IPS:type'] === 'floating')
    .map(({ addr }) =>
      printable(
        `The floating address ${addr} is not Muster's, so it stays in the project and may be charged. Release it with \`openstack floating ip delete ${addr}\`.`,
      ),
    );
}

function requestFor(action: PowerAction, server: NovaServer, shelves: boolean): object {
  if (action === 'reboot') return { reboot: { type: 'SOFT' } };
  if (action === 'off') return shelves ? { shelve: null } : { 'os-stop': null };
  if (isShelved(server)) return { unshelve: null };
  if (server.status === 'PAUSED') return { unpause: null };
  return server.status === 'SUSPENDED' ? { resume: null } : { 'os-start': null };
}
