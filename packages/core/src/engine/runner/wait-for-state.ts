import { isTransient } from '../../base/errors.ts';
import { grouped } from '../../base/grouping.ts';
import type { Outcome, PowerAction } from '../../cloud/contract.ts';
import type { NodeRef } from '../../model/cluster.ts';
import type { Machine, MachineState } from '../../model/inventory.ts';
import { asManyAsFit, type Refusals } from './fit-quota.ts';
import { backOff, byId } from './machine-poller.ts';
import { journalled, type Run } from './run.ts';
import { withTaskGroup } from './task-group.ts';

type Action = PowerAction | 'remove';

/** `boot` only watches a machine that was just launched. */
export type TargetState = Action | 'boot';

/** For each aim: the states that fulfil it, that call for its action, and that pass by themselves. Any other fails it. */
const aims: Record<TargetState, { done: MachineState[]; act: MachineState[]; wait: MachineState[] }> = {
  boot: { done: ['running'], act: [], wait: ['pending', 'unknown'] },
  on: { done: ['running'], act: ['stopped', 'failed'], wait: ['pending', 'stopping', 'unknown'] },
  off: { done: ['stopped'], act: ['running', 'failed'], wait: ['pending', 'stopping', 'unknown'] },
  reboot: { done: [], act: ['running'], wait: ['pending', 'unknown'] },
  remove: {
    done: ['gone'],
    act: ['pending', 'running', 'stopping', 'stopped', 'failed', 'unknown'],
    wait: ['deleting'],
  },
};

const mostTries = 6;

export interface TrackedMachine extends NodeRef {
  id: string;
  /** When the cloud accepted the action, if an earlier run got that far. */
  acceptedAt?: number;
}

export interface ProgressSink {
  succeed(node: TrackedMachine): void;
  /** `machine` is as it was last listed, if it ever was. */
  fail(node: NodeRef, message: string, machine?: Machine): void;
  flush(): void;
}

const whenStoppedInFullZone =
  'A stopped node keeps its zone and its size. If you cannot wait, change its size, or remove it and add another.';

interface Progress extends TrackedMachine {
  tries: number;
  absentSince?: number;
}

type NextMove = 'done' | 'act' | 'wait' | { failure: string };

/** Brings machines to an aim: looks, acts on those that need it, and looks again until each has got there or failed. */
export async function waitForState(
  run: Run,
  aim: TargetState,
  nodes: readonly TrackedMachine[],
  sink: ProgressSink,
): Promise<void> {
  const open = new Set<Progress>(nodes.map((node) => ({ ...node, tries: 0 })));
  const close = (node: Progress, failure?: string): void => {
    const machine = run.awaited.get(node.id);
    open.delete(node);
    run.awaited.delete(node.id);
    if (failure === undefined) sink.succeed(node);
    else sink.fail(node, failure, machine);
  };

  // After a call, the listing that another pool has just begun is new enough.
  for (let unseen = true; open.size > 0;) {
    const listing = await (unseen ? run.poller.current() : run.poller.next());
    const machines = byId(listing);
    const due: Progress[] = [];
    for (const node of open) {
      const machine = machines.get(node.id);
      if (machine) run.awaited.set(node.id, machine);
      const move = judge(run, aim, node, machine);
      if (move === 'act') due.push(node);
      else if (move !== 'wait') close(node, move === 'done' ? undefined : move.failure);
    }
    sink.flush();
    if (aim !== 'boot') await act(run, aim, due, close);
    unseen = due.length > 0;
  }
  sink.flush();
}

function judge(run: Run, aim: TargetState, node: Progress, machine: Machine | undefined): NextMove {
  const now = run.clock.now();
  const { lagMs } = run.provider.traits;
  if (!machine) {
    // One listing proves nothing: it may be behind, or briefly empty.
    const again = node.absentSince !== undefined;
    node.absentSince ??= now;
    if (aim === 'remove' && again && node.acceptedAt !== undefined) return 'done';
    if (now - node.absentSince < lagMs) return 'wait';
    return aim === 'remove' ? 'done' : { failure: 'The cloud no longer lists the machine.' };
  }
  node.absentSince = undefined;

  const { state, reason } = machine;
  const { done, act, wait } = aims[aim];
  const because = reason ? `: ${reason}` : '.';
  const unfinished = aim === 'off' && machine.stillBilled === true;
  if (done.includes(state) && !unfinished) return 'done';
  if (wait.includes(state)) return 'wait';
  if (!act.includes(state) && !unfinished)
    return { failure: `The machine ${state === 'failed' ? 'has failed' : `is ${state}`}${because}` };
  if (node.acceptedAt === undefined) return 'act';
  if (aim === 'reboot') return 'done';
  return now - node.acceptedAt < lagMs * 2
    ? 'wait'
    : { failure: `The cloud accepted the request, but the machine is ${state}${because}` };
}

async function act(
  run: Run,
  action: Action,
  nodes: Progress[],
  fail: (node: Progress, message: string) => void,
): Promise<void> {
  const { cluster, provider, clock, pacer } = run;
  const { batchSize, pollMs } = provider.traits;
  let failedTries = 0;
  /** Returns the machines that a quota held back, which have not been failed yet. */
  const send = async (batch: readonly Progress[]): Promise<Refusals<Progress>> => {
    const held: Refusals<Progress> = new Map();
    const ids = batch.map((node) => node.id);
    const outcomes = await journalled(run, { action, ids }, () =>
      action === 'remove' ? provider.remove(cluster, ids) : provider.power(cluster, ids, action),
    );
    pacer.note(action, outcomes);
    for (const [index, node] of batch.entries()) {
      const outcome = outcomes[index];
      if (!outcome) throw new Error(`The provider answered for ${outcomes.length} of ${ids.length} machines.`);
      if (outcome.status === 'accepted') node.acceptedAt = clock.now();
      else if (outcome.status === 'rejected' && outcome.fault.kind === 'quota') held.set(node, outcome.fault);
      else if (worthRetrying(action, outcome, ++node.tries)) failedTries = Math.max(failedTries, node.tries);
      else if (action === 'on' && outcome.fault.kind === 'capacity')
        fail(node, `${outcome.fault.message} ${whenStoppedInFullZone}`);
      else fail(node, outcome.fault.message);
    }
    return held;
  };
  const sendInTurns = async (some: readonly Progress[]): Promise<Refusals<Progress>> => {
    const size = await pacer.turn(action, some.length);
    const held = await send(some.slice(0, size));
    return size < some.length ? new Map([...held, ...(await sendInTurns(some.slice(size)))]) : held;
  };
  const sendAll = async (batch: Progress[]): Promise<void> => {
    const held = await send(batch);
    for (const alike of grouped([...held.keys()], ({ id }) => run.awaited.get(id)?.type).values()) {
      const refusals = batch.length > 1 ? await asManyAsFit(alike, sendInTurns) : held;
      for (const [node, { message }] of refusals) fail(node, message);
    }
  };
  await withTaskGroup(async (group) => {
    for (let start = 0; start < nodes.length && !group.failed(); start += batchSize) {
      const batch = nodes.slice(start, start + batchSize);
      const size = await pacer.turn(action, batch.length);
      group.start(sendAll(batch.slice(0, size)));
      // The rest must wait for tokens, which leaves time for another look.
      if (size < batch.length) break;
    }
  });
  if (failedTries > 0) await clock.sleep(backOff(pollMs, failedTries), run.signal);
}

function worthRetrying(
  action: Action,
  { status, fault }: Exclude<Outcome, { status: 'accepted' }>,
  tries: number,
): boolean {
  // No listing shows whether a reboot happened, and a second one is not harmless.
  if (status === 'unknown' && action === 'reboot') return false;
  if (fault.kind === 'throttled') return true;
  return tries < mostTries && (status === 'unknown' || isTransient(fault) || fault.kind === 'conflict');
}
