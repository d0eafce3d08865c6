import { messageOf } from '../../base/errors.ts';
import { guestConfig } from '../../gateways/guest-config.ts';
import { departures, type Members, requireHubOf } from '../../gateways/members.ts';
import { type Post, postAmong, requirePost, withTunnels } from '../../gateways/post.ts';
import { hubTask, isStarting } from '../../gateways/under-way.ts';
import { gatewayPool, type Link } from '../../model/gateway.ts';
import { gatewayNode, hubSettings } from '../../model/link.ts';
import { nodesOf } from '../../model/node.ts';
import type { StepOf } from '../../model/plan.ts';
import { census, lostNodes } from '../census.ts';
import { amendRecord, type Run } from '../run.ts';
import { type HubState, Switchboard, visitOf } from '../switchboard.ts';
import { Tally } from '../tally.ts';
import { bootPatienceOf } from './playbook.ts';
import { awaitHandshake, tallyTold, tellClients, type Told } from './tell.ts';

type Step = StepOf<'link'>;

export async function link(run: Run, step: Step): Promise<Tally[]> {
  const isHub = hubSettings(run.cluster) !== undefined;
  const [name, shortfall] = !step.tunnels
    ? ['set routes', 'gateways did not get their routes']
    : isHub
      ? [hubTask, 'gateways did not take their peers']
      : ['join hub', 'gateways did not join the hub'];
  const tally = new Tally({ name, shortfall, total: 1, tolerated: step.vital ? 0 : null }, run.record);
  try {
    await lostNodes(run, [gatewayPool]);
    const nodes = nodesOf(run.cluster, await census(run));
    const post = requirePost(await postAmong(run.cluster, run.provider, nodes), run.cluster);
    if (step.tunnels) note(run, { joined: false });
    const attempt = (): Promise<Linked> => (isHub ? linkHub(run, step) : linkClient(run, step, post));
    const { told, state } = await (step.rebooted ? attempt().catch(attempt) : attempt());
    tally.succeed();
    tally.flush();
    return [tally, ...(await tallyTold(run, told, state))];
  } catch (error) {
    run.signal.throwIfAborted();
    const node = gatewayNode(nodesOf(run.cluster, [])) ?? { pool: gatewayPool, number: 1 };
    tally.fail(node, messageOf(error));
    tally.flush();
    return [tally];
  }
}

function note(run: Run, news: Partial<Link>): void {
  amendRecord(run, (record) => ({ ...record, link: { joined: false, ...record.link, ...news } }));
}

/** A first boot may take minutes, for which the hub is not held. */
async function awaitKey(run: Run, post: Post): Promise<void> {
  const waitMs = bootPatienceOf(run.cluster);
  const booting = { waitMs, warn: (message: string) => run.record({ type: 'warning', message }) };
  const { publicKey } = await withTunnels(post, { ...visitOf(run), booting }, (tunnels) => tunnels.sound());
  note(run, { machineId: post.node.id, publicKey });
}

interface Linked {
  state: HubState;
  told: Told;
}

async function linkHub(run: Run, { tunnels, tell, show }: Step): Promise<Linked> {
  if (tunnels) await awaitKey(run, await Switchboard.hold(run, (board) => board.findHub()));
  return Switchboard.hold(run, async (board) => {
    const state = await (tunnels ? board.wireHub(show) : board.routeHub());
    if (state.wired) {
      const { endpoint } = state.wired;
      amendRecord(run, (record) => (record.vpn ? { ...record, vpn: { ...record.vpn, revoked: [] } } : record));
      note(run, { endpoint, joined: true });
      run.epilogue.set('link', configOf(board.members, state, show) ?? `Its gateway listens at ${endpoint}.`);
    }
    return { state, told: await tellClients(run, tell, board, state) };
  });
}

function configOf(members: Members, { spokes, wired }: HubState, name: string | undefined): string | undefined {
  const guest = spokes.find((spoke) => spoke.name === name);
  if (!guest || !wired) return undefined;
  const again = `\`muster vpn config ${members.hub.name} ${name}\` prints this alone, for a file:`;
  return `${again}\n\n${guestConfig(members, spokes, guest, wired).config}\n`;
}

async function linkClient(run: Run, { tunnels, tell }: Step, post: Post): Promise<Linked> {
  const hub = requireHubOf(run.store, run.cluster);
  note(run, { hubId: hub.id });
  departures(run.store).delete(run.cluster.id);
  if (tunnels) await awaitKey(run, post);
  while (isStarting(run.store, hub)) await run.clock.sleep(1000, run.signal);
  const linked = await Switchboard.hold(run, async (board) => {
    const state = await (tunnels ? board.wireHub(run.cluster.name) : board.routeHub()).catch(blaming(hub.name));
    await board.routeClient(post, state);
    await board.wireClient(post, state);
    return { state, told: await tellClients(run, tell, board, state) };
  });
  if (!tunnels) return linked;
  await awaitHandshake(run, post, linked.state);
  note(run, { joined: true });
  run.epilogue.set('link', `It has shaken hands with ${hub.name}.`);
  return linked;
}

function blaming(hub: string): (error: unknown) => never {
  return (error) => {
    throw new Error(`At the hub ${hub}: ${messageOf(error)}`, { cause: error });
  };
}
