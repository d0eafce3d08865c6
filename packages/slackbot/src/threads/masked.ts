import { type Operation, originOf, type Plan } from '@muster/core';
import type { Audience } from '../access/audience.ts';
import { hidden } from '../access/mask.ts';

/** An operation as an audience may read it. */
export function maskedOperation(operation: Operation, plan: Plan | null, { seesSubject, mask }: Audience): Operation {
  const { id, command, reason, message, tasks, stackEvents, failures } = operation;
  if (!seesSubject)
    return {
      ...operation,
      command: `${originOf(plan ?? operation).name} ${hidden}`,
      reason: null,
      message:
        message && `Not everyone here may see this cluster. Anyone who may see it can run \`muster logs ${id}\`.`,
      tasks: [],
      stackEvents: [],
      failures: [],
    };
  return {
    ...operation,
    command: mask(command),
    reason: reason && mask(reason),
    message: message && mask(message),
    tasks: tasks.map((task) => ({ ...task, name: mask(task.name) })),
    stackEvents: stackEvents.map((event) => ({
      ...event,
      resource: mask(event.resource),
      reason: event.reason && mask(event.reason),
    })),
    failures: failures.map((failure) => ({
      nodes: failure.nodes.map((node) => (node.name ? { ...node, name: mask(node.name) } : node)),
      message: mask(failure.message),
    })),
  };
}
