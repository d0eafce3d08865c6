import type { Run } from '../../../engine/runner/run.ts';
import { type TaskGroup, withTaskGroup } from '../../../engine/runner/task-group.ts';
import { type ProgressSink, type TrackedMachine, waitForState } from '../../../engine/runner/wait-for-state.ts';
import type { Choice, Refusal } from '../placement/order.ts';
import { type LaunchOrder, requestMachines } from './request.ts';

export interface BootOrder extends Omit<LaunchOrder, 'onLaunched'> {
  /** Told of each machine that runs, or never will. */
  sink: ProgressSink;
}

/** Returns once all machines are asked for. `group` goes on to wait until they run. */
export function requestAndBoot(run: Run, group: TaskGroup, order: BootOrder): Promise<void> {
  const { hold, launched } = order.placer;
  return hold.fixOnError(
    requestMachines(run, {
      ...order,
      onLaunched(nodes, choice, refused) {
        for (const { id } of nodes) launched.set(id, choice);
        group.start(hold.fixOnError(bootOrReplace(run, nodes, choice, { ...order, refused })));
      },
    }),
  );
}

/** A cloud may take a launch, and only then find no room for it. Those nodes are asked for in the choices that are left. */
async function bootOrReplace(run: Run, nodes: TrackedMachine[], choice: Choice, order: BootOrder): Promise<void> {
  const { sink, placer, abandoned } = order;
  const dropped: (TrackedMachine & { message: string })[] = [];
  await waitForState(run, 'boot', nodes, {
    succeed(node) {
      placer.hold.fix();
      sink.succeed(node);
    },
    flush: () => sink.flush(),
    fail(node, message, machine) {
      if (machine?.reasonKind === 'capacity') return void dropped.push({ ...node, id: machine.id, message });
      placer.hold.fix();
      sink.fail(node, message);
    },
  });
  const [first] = dropped;
  if (!first) return;

  const refusal: Refusal = { choice, fault: { kind: 'capacity', message: first.message } };
  await placer.noteRefusal(refusal);
  const left = { ...order, refused: [...order.refused, refusal] };
  if (abandoned() || !(await placer.hasChoice(left))) {
    placer.hold.fix();
    for (const node of dropped) sink.fail(node, placer.explain(left, node.message));
    return sink.flush();
  }

  // The cloud is deleting them itself. They must be gone first, so that no two machines share a name.
  const numbers: number[] = [];
  await waitForState(run, 'remove', dropped, {
    succeed: ({ number }) => numbers.push(number),
    fail(node, message) {
      placer.hold.fix();
      sink.fail(node, message);
    },
    flush: () => sink.flush(),
  });
  placer.hold.release(numbers);
  await withTaskGroup((group) => requestAndBoot(run, group, { ...left, numbers: numbers.toSorted((a, b) => a - b) }));
}
