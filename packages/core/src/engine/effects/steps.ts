import { grouped } from '../../base/grouping.ts';
import type { Cluster, NodeRef } from '../../model/cluster.ts';
import { drainOf, leavesScheduler } from '../../model/drain.ts';
import type { Effects, Exposure, Start, Taking } from '../../model/effects.ts';
import { isReplaceable } from '../../model/failed-nodes.ts';
import { hubSettings } from '../../model/link.ts';
import { nameOf, placeOf } from '../../model/names.ts';
import type { Node } from '../../model/node.ts';
import type { Step, StepOf } from '../../model/plan.ts';
import type { Backup, Volume } from '../../model/volume.ts';
import { boundBackupErasures, diskErasure, diskErasures, erasure, volumeErasure } from './erasures.ts';
import type { PlanState } from './scene.ts';

/** Nodes that stop doing their work. */
export interface Outage {
  nodes: Node[];
  /** Whether their own work is waited for. */
  waits: boolean;
  /** They are only emptied, and go on serving the others. */
  staysOn?: true;
}

export type StepEffects = Pick<Effects, 'erases' | 'takes' | 'opens' | 'starts' | 'allocates'> & { outages: Outage[] };

const none: StepEffects = { erases: [], takes: [], opens: [], starts: [], allocates: [], outages: [] };

/** There is no default, so a new kind of step does not compile until it is here. `cost/project.ts` does the same for bills. */
export function effectsOfStep(step: Step, planState: PlanState): StepEffects {
  switch (step.kind) {
    case 'prepare':
      return { ...none, opens: portsOpened(planState) };
    case 'update':
      return { ...none, opens: portsOpened(planState), outages: leavingScheduler(planState) };
    case 'launch':
      return ofLaunch(step, planState);
    case 'power':
      if (step.action === 'on') return ofPowerOn(step.nodes, planState);
      return {
        ...none,
        erases: step.removes ? diskErasures(planState, step.nodes) : [],
        outages: outageOf(step, planState),
      };
    case 'close': {
      const nodes = step.waits ? step.nodes.flatMap((node) => planState.machine(node) ?? []) : [];
      return { ...none, outages: [{ nodes, waits: true, staysOn: true }] };
    }
    case 'remove':
      return { ...none, erases: diskErasures(planState, step.nodes), outages: outageOf(step, planState) };
    case 'resize':
      return { ...none, starts: resized(step, planState), outages: outageOf(step, planState) };
    case 'rename':
      return { ...none, outages: outageOf(step, planState) };
    case 'setup':
      return { ...none, outages: leavingScheduler(planState) };
    case 'volume':
      return ofVolume(step, planState);
    case 'equip':
      return ofAttachVolumes(step, planState);
    case 'discard': {
      const volumes = step.volumes.flatMap(({ key }) => planState.volume(key) ?? []);
      const erases = volumes.flatMap((volume) => [
        volumeErasure(planState, volume),
        ...boundBackupErasures(planState, volume),
      ]);
      return { ...none, erases };
    }
    case 'dropBackup':
      return { ...none, erases: [erasure('backup', step.name, step.key)] };
    case 'removeImage':
      return { ...none, erases: [{ ...erasure('image', step.image.name, step.image.key), everUsed: !step.leftover }] };
    case 'link':
      return { ...none, opens: peersAdmitted(planState) };
    case 'deploy':
      return { ...none, erases: (step.deletes ?? []).map((name) => erasure('resource', name, name)) };
    case 'undeploy': {
      const { id, name } = planState.before;
      const stack =
        planState.situation.inventory.networks.length > 0 ? [erasure('resource', `all of ${name}`, id)] : [];
      return { ...none, erases: [...diskErasures(planState, planState.nodes), ...stack] };
    }
    case 'tearDown': {
      // It removes, with no drain, whatever the earlier steps did not know of.
      const erases = diskErasures(planState, [...planState.nodes, ...missingNodes(planState)]);
      return { ...none, erases, outages: [{ nodes: [...planState.nodes], waits: false }] };
    }
    // A builder is made for its image, and holds nothing else.
    case 'bake':
    case 'captureImage':
    case 'importImage':
    case 'backUp':
    case 'claim':
    case 'relabel':
    case 'retire':
    case 'unlink':
    case 'wake':
      return none;
  }
}

function missingNodes(planState: PlanState): (NodeRef & { id: null })[] {
  return planState.before.wanted.flatMap((node) => (planState.machine(node) ? [] : { ...node, id: null }));
}

function outageOf(step: StepOf<'power' | 'remove' | 'resize' | 'rename'>, planState: PlanState): Outage[] {
  return [{ nodes: step.nodes.flatMap((node) => planState.machine(node) ?? []), waits: step.drain === 'wait' }];
}

function leavingScheduler({ before, nodes, situation: { plan } }: PlanState): Outage[] {
  const pools = before.template.pools
    .map(({ name }) => name)
    .filter((pool) => drainOf(before, pool) && leavesScheduler(before.template, plan.cluster.template, pool));
  return pools.length > 0 ? [{ nodes: nodes.filter(({ pool }) => pools.includes(pool)), waits: false }] : [];
}

function ofLaunch({ pool, numbers }: StepOf<'launch'>, planState: PlanState): StepEffects {
  const { plan, present, resume, now } = planState.situation;
  const { cluster } = plan;
  const entries = new Map(cluster.wanted.map((node) => [placeOf(node), node]));
  const places = numbers.map((number) => {
    const node = entries.get(placeOf({ pool, number })) ?? { pool, number };
    return { node, machine: planState.machine(node) };
  });
  const removed = new Set(plan.stages.flat().flatMap((step) => (step.kind === 'remove' ? idsOf(step.nodes) : [])));
  const staying = places.flatMap(({ machine }) => (machine && !removed.has(machine.id) ? machine : []));
  const failed = staying.filter((node) => node.state === 'failed' && isReplaceable(cluster, node, now));
  const occupied = new Set(staying.filter((node) => node.state !== 'deleting' && !failed.includes(node)));

  // An operation's own nodes are in the record by the time that it is resumed.
  const addedEarlier = new Set(
    resume ? plan.effects?.starts.flatMap((one) => (one.action === 'add' ? one.nodes : [])) : [],
  );
  const known = new Set(present?.wanted.map(placeOf));
  const vacant = places.flatMap(({ node, machine }) => (machine && occupied.has(machine) ? [] : [node]));
  const isNew = (node: NodeRef): boolean => !known.has(placeOf(node)) || addedEarlier.has(nameOf(node));
  const actionOn = (node: NodeRef): Start['action'] =>
    isNew(node) ? 'add' : entries.get(placeOf(node))?.off ? 'power on' : 'replace';
  const alike = grouped(vacant, (node) => `${actionOn(node)} ${entries.get(placeOf(node))?.sized?.type}`);
  const starts = [...alike.values()].map((nodes): Start => {
    const sized = entries.get(placeOf(nodes[0]))?.sized;
    const sizes = sized ? [sized] : sizesOf(cluster, pool);
    return { action: actionOn(nodes[0]), pool, nodes: nodes.map(nameOf), sizes };
  });
  const off = [...occupied].filter(({ state }) => state === 'stopped' || state === 'stopping');
  return {
    ...none,
    erases: failed.map((node) => ({ ...diskErasure(planState, node), asked: false })),
    starts: [...starts, ...ofPowerOn(off, planState).starts],
  };
}

function idsOf(nodes: readonly { id: string | null }[]): (string | null)[] {
  return nodes.map(({ id }) => id);
}

function sizesOf({ template, resolution }: Cluster, pool: string): Start['sizes'] {
  const types = resolution.pools.find(({ name }) => name === pool)?.types ?? [];
  const sizes = template.pools.find(({ name }) => name === pool)?.sizes ?? [];
  return types.map((type, index) => ({ size: sizes[index] ?? type, type }));
}

function ofPowerOn(subjects: StepOf<'power'>['nodes'], planState: PlanState): StepEffects {
  const off = subjects.flatMap((node) => planState.machine(node) ?? []).filter(({ state }) => state !== 'running');
  const starts = [...grouped(off, ({ pool }) => pool)].map(([pool, nodes]): Start => ({
    action: 'power on',
    pool,
    nodes: nodes.map(nameOf),
    sizes: [],
  }));
  return { ...none, starts };
}

function resized({ size, nodes }: StepOf<'resize'>, planState: PlanState): Start[] {
  const due = nodes.filter((node) => planState.machine(node)?.type !== node.to);
  const resizes = [...grouped(due, ({ pool }) => pool)].map(([pool, alike]): Start => ({
    action: 'resize',
    pool,
    nodes: alike.map(nameOf),
    sizes: [{ size, type: alike[0].to }],
  }));
  // An earlier run may have changed a machine, and left it off.
  const changed = nodes.filter((node) => node.running && planState.machine(node)?.type === node.to);
  return [...resizes, ...ofPowerOn(changed, planState).starts];
}

function taking(
  planState: PlanState,
  kind: Taking['kind'],
  thing: Volume | Backup | undefined,
  asked: boolean,
): Taking[] {
  const { plan, held } = planState.situation;
  if (!thing || thing.clusterId === plan.cluster.id) return [];
  const { clusterId: id, clusterName, name } = thing;
  return [{ kind, name, asked, owner: { id, name: held.get(id) ?? clusterName, held: held.has(id) } }];
}

function ofVolume(step: StepOf<'volume'>, planState: PlanState): StepEffects {
  const { key, name, create, restore, change, from, to, unmount } = step;
  const volume = planState.volume(key);
  const backup = planState.situation.backups.find((one) => one.key === (create?.fromBackup ?? restore?.backup));
  const isDearer = change.sizeGb !== undefined || change.type !== undefined;
  const sizeGb = volume ? (isDearer ? (change.sizeGb ?? volume.sizeGb) : undefined) : create?.sizeGb;
  const holder = volume && planState.holder(volume);
  const isPulled = from !== null && !unmount && (restore !== undefined || to?.machineId !== from.machineId);
  return {
    ...none,
    erases: restore && volume ? [volumeErasure(planState, volume)] : [],
    takes: [
      ...taking(planState, 'backup', backup, true),
      ...(change.owner ? taking(planState, 'volume', volume, true) : []),
    ],
    allocates: sizeGb === undefined ? [] : [{ name, sizeGb, node: null }],
    outages: holder && isPulled ? [{ nodes: [holder], waits: false }] : [],
  };
}

function ofAttachVolumes({ volumes }: StepOf<'equip'>, planState: PlanState): StepEffects {
  return {
    ...none,
    takes: volumes.flatMap(({ key }) => taking(planState, 'volume', planState.volume(key), false)),
    allocates: volumes.flatMap(({ key, name, node, create }) =>
      create && !planState.volume(key) ? { name, sizeGb: create.sizeGb, node: nameOf(node) } : [],
    ),
  };
}

function portsOpened({ situation: { plan, present } }: PlanState): Exposure[] {
  const { network, access } = plan.cluster.template;
  const from = network.sshFrom.filter((range) => !present?.template.network.sshFrom.includes(range));
  const hub = present ? undefined : hubSettings(plan.cluster);
  return [
    ...(from.length > 0 ? [{ kind: 'port', protocol: 'tcp', port: access?.port ?? 22, from } as const] : []),
    ...(hub ? [{ kind: 'port', protocol: 'udp', port: hub.port, from: ['0.0.0.0/0'] } satisfies Exposure] : []),
  ];
}

function peersAdmitted({ before, situation: { plan } }: PlanState): Exposure[] {
  const keys = new Set(before.vpn?.guests.map(({ publicKey }) => publicKey));
  const guests = plan.cluster.vpn?.guests ?? [];
  return guests.flatMap(({ name, publicKey }) => (keys.has(publicKey) ? [] : { kind: 'peer', name }));
}
