import { MusterError } from '../../../base/errors.ts';
import { listed } from '../../../base/wording.ts';
import type { Facts } from '../../../engine/plan/facts.ts';
import { withoutAlready } from '../../../engine/plan/result.ts';
import { type Gateway, gatewayPool } from '../../../model/gateway.ts';
import { nodesOf } from '../../../model/node.ts';
import type { Change, Draft, Step } from '../../../model/plan.ts';
import { gatewayOf } from '../../../model/template.ts';
import { gatewayNode, whyUnjoined } from '../joined.ts';
import type { Members } from '../members.ts';
import { nameShown, type CanSee } from '../ranges.ts';
import type { Spoke } from '../spokes.ts';

export interface Linking {
  /** Whether nodes may be dialled. */
  setup: boolean;
  /** `always` checks a tunnel that the record holds to be sound, and `unjoined` takes up one that it does not. */
  checks: 'always' | 'unjoined' | 'never';
}

function isOfGateway(step: Step): boolean {
  if (step.kind === 'launch') return step.pool === gatewayPool;
  return 'nodes' in step && step.nodes.some((node) => typeof node === 'object' && node.pool === gatewayPool);
}

export function launchesGateway(step: Step): boolean {
  return step.kind === 'launch' && isOfGateway(step);
}

export function startsGateway(step: Step): boolean {
  if (step.kind === 'resize') return step.nodes.some(({ pool, running }) => pool === gatewayPool && running);
  return launchesGateway(step) || (step.kind === 'power' && step.action !== 'off' && isOfGateway(step));
}

/** Joins a gateway after whatever starts it or changes its network, and takes a client that ends off its hub. */
export function withLink(draft: Draft, facts: Facts, { setup, checks }: Linking): Draft {
  const { cluster, scope } = draft;
  const gateway = gatewayOf(cluster.template);
  if (!gateway) return draft;
  if (draft.destroys) return withUnlink(draft, gateway);

  const steps = draft.stages.flat();
  const nodes = nodesOf(cluster, facts.inventory.machines);
  const node = gatewayNode(nodes);
  const isJoined = whyUnjoined(cluster, nodes) === null;
  const isMeant = scope.pools.includes(gatewayPool) || scope.nodes.includes(node?.name ?? '');
  const updates = steps.some(({ kind }) => kind === 'update');
  const isOwed = updates || checks === 'always' || (checks === 'unjoined' && !isJoined && isMeant);
  const isUp = node?.state === 'running' || node?.state === 'pending';
  const unsettled = { ...cluster, link: { ...cluster.link, joined: false } };
  if (!steps.some(startsGateway) && !(isOwed && isUp)) {
    if (gateway.role === 'client' && checks === 'always' && setup && !isJoined && node?.state === 'stopped')
      throw new MusterError(
        'refused',
        `${cluster.name} has not joined ${gateway.hub}, and its gateway is off. \`muster power on ${cluster.name}/${node.name}\` joins it.`,
      );
    const notes = isOwed
      ? [...draft.notes, 'Its gateway is off, and will be updated when it is powered on.']
      : draft.notes;
    return { ...draft, notes, cluster: updates ? unsettled : cluster };
  }

  const isHub = gateway.role === 'hub';
  const step: Step = {
    kind: 'link',
    tunnels: setup,
    tell: isHub ? 'always' : isJoined && checks !== 'always' ? 'never' : 'shared',
    vital: !steps.some(({ kind }) => kind === 'power' || kind === 'resize'),
    ...(steps.some((other) => other.kind === 'power' && other.action === 'reboot') && { rebooted: true }),
  };
  const isFresh = !isJoined || updates || steps.some(startsGateway);
  const work = isHub
    ? `${isFresh ? 'listen' : 'check that it listens'} on UDP port ${gateway.port}`
    : `${isFresh ? 'join' : 'check the tunnel to'} ${gateway.hub}`;
  const unjoined = `With --no-setup no tunnel is set up. \`muster up ${cluster.name}\` does that.`;
  return {
    ...draft,
    cluster: updates ? unsettled : cluster,
    stages: draft.stages.toSpliced(placeIn(draft), 0, [step]),
    changes: [...draft.changes, { effect: 'change', subject: 'tunnel', text: setup ? work : "set the cloud's routes" }],
    notes: [...draft.notes, ...(setup ? [] : [unjoined])],
    result: withoutAlready(draft.result),
  };
}

/** A rolling rebuild joins a new gateway before it takes another node down. */
function placeIn({ stages, ordered }: Draft): number {
  const launch = ordered ? stages.findIndex((stage) => stage.some(launchesGateway)) : -1;
  const next = stages.findIndex(
    (stage, index) =>
      stage.some(({ kind }) => kind === 'setup' || kind === 'wake') ||
      (launch >= 0 && index > launch && stage.some(({ kind }) => kind === 'remove')),
  );
  return next < 0 ? stages.length : next;
}

/** Beside the last step, so that nothing at the hub can keep the cluster from going. */
function withUnlink(draft: Draft, gateway: Gateway): Draft {
  const leaving: Change[] =
    gateway.role === 'client' ? [{ effect: 'remove', subject: 'tunnel', text: `leave ${gateway.hub}` }] : [];
  return {
    ...draft,
    stages: draft.stages.map((stage) =>
      stage.some(({ kind }) => kind === 'tearDown') ? [{ kind: 'unlink' }, ...stage] : stage,
    ),
    changes: [...draft.changes, ...leaving],
  };
}

/** What a plan means for the others at its cluster's hub. */
export function notesOnSpokes(
  draft: Draft,
  facts: Facts,
  { hub, settings }: Members,
  spokes: readonly Spoke[],
  sees: CanSee,
): string[] {
  const steps = draft.stages.flat();
  const names = (some: readonly Spoke[]): string => listed([...new Set(some.map((spoke) => nameShown(spoke, sees)))]);
  const guests = spokes.filter(({ kind }) => kind !== 'client');
  const note = (due: boolean, some: readonly Spoke[], text: string): string[] =>
    due && some.length > 0 ? [`${text}: ${names(some)}.`] : [];
  const again = `need a new config, from \`muster vpn config ${hub.name} NAME\``;
  if (hub.id !== draft.cluster.id) {
    const isNew = facts.cluster.lastOperation === null && !facts.cluster.adoptedFrom;
    return note(isNew && settings.clientToClient, guests, `To reach it, these peers ${again}`);
  }
  const before = gatewayOf(facts.cluster.template);
  const opens = before?.role === 'hub' && !before.clientToClient && settings.clientToClient;
  const stops = steps.some((step) => step.kind === 'power' && step.action === 'off' && isOfGateway(step));
  const renews = steps.some(launchesGateway);
  const foreign = spokes.filter((spoke) => spoke.foreign);
  return [
    ...note(draft.destroys === true, guests, 'These peers lose their access'),
    ...note(stops, spokes, 'Cut off until the gateway is on again'),
    ...note(
      renews,
      guests.filter((guest) => !guest.foreign),
      `The new gateway has a new key, so these peers ${again}`,
    ),
    ...note(renews, foreign, 'Only the old gateway knows these peers, which will be cut off until they join again'),
    ...note(opens, guests, `To reach the others, these peers ${again}`),
  ];
}
