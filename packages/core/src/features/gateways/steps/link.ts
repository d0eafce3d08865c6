import { messageOf } from '../../../base/errors.ts';
import { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import { type Run, updateRecord } from '../../../engine/runner/run.ts';
import { lostNodes, settledListing } from '../../../engine/runner/settled-listing.ts';
import { gatewayPool } from '../../../model/gateway.ts';
import { hubSettings } from '../../../model/link.ts';
import { nodesOf } from '../../../model/node.ts';
import type { StepOf } from '../../../model/plan.ts';
import { bootTimeoutOf } from '../../setup/index.ts';
import { type GatewayNode, gatewayNodeAmong, requireGatewayNode, withTunnels } from '../gateway-node.ts';
import { guestConfig } from '../guest-config.ts';
import { gatewayNode } from '../joined.ts';
import { departures, type Members, requireHubOf } from '../members.ts';
import type { Link } from '../schemas.ts';
import { hubTask, isStarting } from '../under-way.ts';
import { type HubState, HubTunnelSync, tunnelAccessOf } from './hub-tunnel-sync.ts';
import { awaitHandshake, countSynced, syncClients, type SyncedClients } from './sync-clients.ts';

type Step = StepOf<'link'>;

export async function link(run: Run, step: Step): Promise<ProgressCounter[]> {
  const isHub = hubSettings(run.cluster) !== undefined;
  const [name, shortfall] = !step.tunnels
    ? ['set routes', 'gateways did not get their routes']
    : isHub
      ? [hubTask, 'gateways did not accept their peers']
      : ['join hub', 'gateways did not join the hub'];
  const counter = new ProgressCounter({ name, shortfall, total: 1, tolerated: step.vital ? 0 : null }, run.record);
  try {
    await lostNodes(run, [gatewayPool]);
    const nodes = nodesOf(run.cluster, await settledListing(run));
    const gatewayHost = requireGatewayNode(await gatewayNodeAmong(run.cluster, run.provider, nodes), run.cluster);
    if (step.tunnels) await note(run, { joined: false });
    const attempt = (): Promise<Linked> => (isHub ? linkHub(run, step) : linkClient(run, step, gatewayHost));
    const { synced, state } = await (step.rebooted ? attempt().catch(attempt) : attempt());
    counter.succeed();
    counter.flush();
    return [counter, ...(await countSynced(run, synced, state))];
  } catch (error) {
    run.signal.throwIfAborted();
    const node = gatewayNode(nodesOf(run.cluster, [])) ?? { pool: gatewayPool, number: 1 };
    counter.fail(node, messageOf(error));
    counter.flush();
    return [counter];
  }
}

async function note(run: Run, fields: Partial<Link>): Promise<void> {
  await updateRecord(run, (record) => ({ ...record, link: { joined: false, ...record.link, ...fields } }));
}

/** A first boot may take minutes, for which the hub is not held. */
async function awaitKey(run: Run, gatewayHost: GatewayNode): Promise<void> {
  const waitMs = bootTimeoutOf(run.cluster);
  const booting = { waitMs, warn: (message: string) => run.record({ type: 'warning', message }) };
  const { publicKey } = await withTunnels(gatewayHost, { ...tunnelAccessOf(run), booting }, (tunnels) =>
    tunnels.status(),
  );
  await note(run, { machineId: gatewayHost.node.id, publicKey });
}

interface Linked {
  state: HubState;
  synced: SyncedClients;
}

async function linkHub(run: Run, { tunnels, tell, show }: Step): Promise<Linked> {
  if (tunnels) await awaitKey(run, await HubTunnelSync.hold(run, (sync) => sync.findHub()));
  return HubTunnelSync.hold(run, async (sync) => {
    const state = await (tunnels ? sync.wireHub(show) : sync.routeHub());
    if (state.wired) {
      const { endpoint } = state.wired;
      await updateRecord(run, (record) => (record.vpn ? { ...record, vpn: { ...record.vpn, revoked: [] } } : record));
      await note(run, { endpoint, joined: true });
      run.epilogue.set('link', configOf(sync.members, state, show) ?? `Its gateway listens at ${endpoint}.`);
    }
    return { state, synced: await syncClients(run, tell, sync, state) };
  });
}

function configOf(members: Members, { spokes, wired }: HubState, name: string | undefined): string | undefined {
  const guest = spokes.find((spoke) => spoke.name === name);
  if (!guest || !wired) return undefined;
  const again = `\`muster vpn config ${members.hub.name} ${name}\` prints this alone, for a file:`;
  return `${again}\n\n${guestConfig(members, spokes, guest, wired).config}\n`;
}

async function linkClient(run: Run, { tunnels, tell }: Step, gatewayHost: GatewayNode): Promise<Linked> {
  const hub = await requireHubOf(run.store, run.cluster);
  await note(run, { hubId: hub.id });
  await departures(run.store).delete(run.cluster.id);
  if (tunnels) await awaitKey(run, gatewayHost);
  while (await isStarting(run.store, hub)) await run.clock.sleep(1000, run.signal);
  const linked = await HubTunnelSync.hold(run, async (sync) => {
    const state = await (tunnels ? sync.wireHub(run.cluster.name) : sync.routeHub()).catch(blaming(hub.name));
    await sync.routeClient(gatewayHost, state);
    await sync.wireClient(gatewayHost, state);
    return { state, synced: await syncClients(run, tell, sync, state) };
  });
  if (!tunnels) return linked;
  await awaitHandshake(run, gatewayHost, linked.state);
  await note(run, { joined: true });
  run.epilogue.set('link', `It has completed a WireGuard handshake with ${hub.name}.`);
  return linked;
}

function blaming(hub: string): (error: unknown) => never {
  return (error) => {
    throw new Error(`At the hub ${hub}: ${messageOf(error)}`, { cause: error });
  };
}
