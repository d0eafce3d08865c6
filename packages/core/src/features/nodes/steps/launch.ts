import { grouped } from '../../../base/grouping.ts';
import { allEnded } from '../../../base/promises.ts';
import { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import { updateRecord, type Run } from '../../../engine/runner/run.ts';
import { settledListing } from '../../../engine/runner/settled-listing.ts';
import { withTaskGroup } from '../../../engine/runner/task-group.ts';
import { waitForState, type TrackedMachine, type ProgressSink } from '../../../engine/runner/wait-for-state.ts';
import { type Cluster, type NodeRef, type Wanted, wantedIn } from '../../../model/cluster.ts';
import { adviceOnFailed, hasNeverRun } from '../../../model/failed-nodes.ts';
import { isLeaving, type Machine } from '../../../model/inventory.ts';
import { nodeName, placeOf } from '../../../model/names.ts';
import { machinesByName } from '../../../model/node.ts';
import type { StepOf } from '../../../model/plan.ts';
import { withTagEdits } from '../../../model/tags.ts';
import { pinnedZones } from '../placement/pins.ts';
import { Placer } from '../placement/placer.ts';
import { reportObtained } from '../placement/result.ts';
import { requestAndBoot } from './boot.ts';
import { addToBacklog } from './naming.ts';
import type { LaunchOrder } from './request.ts';
import { inLaunchTurn, type LaunchTurn } from './required-first.ts';

type LaunchGroup = Pick<LaunchOrder, 'numbers' | 'types' | 'own' | 'zone'>;

/** Gives each number a machine, unless it has one, and waits until they run. */
export function launch(run: Run, step: StepOf<'launch'>): Promise<ProgressCounter> {
  return inLaunchTurn(run, (turn) => launchInTurn(run, step, turn));
}

async function launchInTurn(
  run: Run,
  { pool, numbers, required }: StepOf<'launch'>,
  turn: LaunchTurn,
): Promise<ProgressCounter> {
  const tolerated = required === null ? null : wantedIn(run.cluster, pool) - required;
  const counter = new ProgressCounter(
    { name: `start ${pool}`, shortfall: `${pool} nodes did not start`, total: numbers.length, tolerated },
    run.record,
  );

  const listing = await settledListing(run);
  const machines = machinesByName(listing);
  const vacant: number[] = [];
  const dead: TrackedMachine[] = [];
  const asleep: TrackedMachine[] = [];
  const booting: TrackedMachine[] = [];
  for (const number of numbers) {
    const machine = machines.get(nodeName(pool, number));
    if (!machine) vacant.push(number);
    else if (machine.state === 'failed' && !mayErase(run, machine))
      counter.fail(machine, keptFailed(run.cluster, machine));
    else if (machine.state === 'failed' || machine.state === 'deleting') dead.push({ pool, number, id: machine.id });
    else if (machine.state === 'stopped' || machine.state === 'stopping') asleep.push({ pool, number, id: machine.id });
    else booting.push({ pool, number, id: machine.id });
  }

  // A failed machine goes before its replacement comes, so that no two share a name.
  await waitForState(run, 'remove', dead, {
    succeed: (node) => vacant.push(node.number),
    fail: (node, message) => counter.fail(node, `Its failed machine could not be removed. ${message}`),
    flush: () => counter.flush(),
  });

  // Before the launch, so that a crash leaves the naming to the next operation or tick.
  if (vacant.length > 1 || listing.some((machine) => !machine.labelled && !isLeaving(machine))) await addToBacklog(run);
  const placer = await Placer.open(run, pool, listing, vacant);
  const pins = await pinnedZones(run, pool, vacant);
  const booted = new Set<string>();
  const sink: ProgressSink = {
    succeed: ({ id }) => {
      booted.add(id);
      counter.succeed();
    },
    fail: counter.fail.bind(counter),
    flush: counter.flush.bind(counter),
  };
  await withTaskGroup(async (group) => {
    group.start(waitForState(run, 'boot', booting, sink));
    group.start(waitForState(run, 'on', asleep, counter));
    const numbers = vacant.toSorted((a, b) => a - b);
    const request = (order: LaunchGroup): Promise<void> =>
      requestAndBoot(run, group, { ...order, refused: [], pool, placer, counter, sink, abandoned: group.failed });
    const { singles, pinned, rest } = ordersFor(run.cluster, pool, numbers, listing, pins);
    // First, or one of the rest could be given a fixed address.
    await allEnded(singles.map(request));
    await allEnded(pinned.map(request));
    const first = Math.max(0, rest.numbers.length - (turn.isShared() ? (tolerated ?? 0) : 0));
    await request({ ...rest, numbers: rest.numbers.slice(0, first) });
    await turn.afterRequired();
    await request({ ...rest, numbers: rest.numbers.slice(first) });
  });
  await placer.finish(booted);
  const earlier = numbers.flatMap((number) => machines.get(nodeName(pool, number)) ?? []);
  reportObtained(run, placer, earlier, booted);
  if (counter.failed === 0) await forgetLastIps(run, pool, new Set(numbers));
  else await noteNeverRan(run, pool, new Set(vacant), booted);
  return counter;
}

function mayErase({ erases, cluster, clock }: Run, machine: Machine): boolean {
  return erases.has(machine.id) || machine.reasonKind === 'capacity' || hasNeverRun(cluster, machine, clock.now());
}

function keptFailed({ name }: Cluster, node: NodeRef): string {
  return `The machine has failed, and is kept with its disk. ${adviceOnFailed(name, [node])}`;
}

/** Records which of the machines that this step made have failed without being seen to run. */
async function noteNeverRan(
  run: Run,
  pool: string,
  made: ReadonlySet<number>,
  booted: ReadonlySet<string>,
): Promise<void> {
  const listing = await run.poller.current();
  const failed = new Set(listing.flatMap(({ id, state }) => (state === 'failed' ? id : [])));
  const ids = [...machinesByName(listing).values()].flatMap(({ id, ...node }) =>
    node.pool === pool && made.has(node.number) && failed.has(id) && !booted.has(id) ? id : [],
  );
  if (ids.length === 0) return;
  await updateRecord(run, (record) => ({
    ...record,
    neverRan: [...(record.neverRan ?? []).filter((id) => failed.has(id)), ...ids],
  }));
}

async function forgetLastIps(run: Run, pool: string, numbers: ReadonlySet<number>): Promise<void> {
  const isBack = (node: Wanted): boolean => node.pool === pool && numbers.has(node.number) && node.lastIp !== undefined;
  if (!run.cluster.wanted.some(isBack)) return;
  const bare = ({ lastIp: _, lastZone: __, ...node }: Wanted): Wanted => node;
  await updateRecord(run, (record) => ({
    ...record,
    wanted: record.wanted.map((node) => (isBack(node) ? bare(node) : node)),
  }));
}

/** A node with anything of its own is asked for by itself, and all others together, or by the zones that they must be in. */
function ordersFor(
  { wanted, template, resolution }: Cluster,
  pool: string,
  numbers: readonly number[],
  listing: readonly Machine[],
  pins: ReadonlyMap<number, string | null>,
): { singles: LaunchGroup[]; pinned: LaunchGroup[]; rest: LaunchGroup } {
  const types = resolution.pools.find(({ name }) => name === pool)?.types ?? [];
  const poolTags = template.pools.find(({ name }) => name === pool)?.tags;
  const entries = new Map(wanted.filter((node) => node.pool === pool).map((node) => [node.number, node]));
  const holders = new Map(
    listing.filter(({ state }) => state !== 'gone').map((machine) => [machine.privateIp, machine]),
  );
  const plain: number[] = [];
  const singles = numbers.flatMap((number) => {
    const { name, ip: fixed, lastIp, sized, tags: edits } = entries.get(number) ?? {};
    // Another node may have been given the address since a rebuild broke off.
    const holder = lastIp === undefined ? undefined : holders.get(lastIp);
    const ip = fixed ?? (holder && placeOf(holder) !== nodeName(pool, number) ? undefined : lastIp);
    if (!(name ?? ip ?? sized ?? edits)) {
      plain.push(number);
      return [];
    }
    const own = { name, ip, tags: edits && withTagEdits(poolTags ?? {}, edits) };
    return [{ numbers: [number], types: sized ? [sized.type] : types, own, zone: pins.get(number) }];
  });
  const byZone = grouped(plain, (number) => pins.get(number));
  const pinned = [...byZone].flatMap(([zone, alike]) => (zone === undefined ? [] : [{ numbers: alike, types, zone }]));
  return { singles, pinned, rest: { numbers: byZone.get(undefined) ?? [], types } };
}
