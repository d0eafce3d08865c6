import type { MachineState } from '../../model/inventory.ts';
import type { NovaServer } from './servers.ts';

const byStatus = new Map<string, MachineState>([
  ['ACTIVE', 'running'],
  ['MIGRATING', 'running'],
  ['PASSWORD', 'running'],
  ['BUILD', 'pending'],
  ['REBOOT', 'pending'],
  ['HARD_REBOOT', 'pending'],
  ['REBUILD', 'pending'],
  ['RESIZE', 'pending'],
  ['REVERT_RESIZE', 'pending'],
  ['SHUTOFF', 'stopped'],
  ['PAUSED', 'stopped'],
  ['SUSPENDED', 'stopped'],
  ['SHELVED', 'stopped'],
  ['SHELVED_OFFLOADED', 'stopped'],
  ['ERROR', 'failed'],
  ['DELETED', 'gone'],
  ['SOFT_DELETED', 'gone'],
]);

const byPower = new Map<number | null | undefined, MachineState>([
  [1, 'running'],
  [4, 'stopped'],
]);

/** As the server's host last reported it. */
export function powerOf(server: NovaServer): MachineState {
  return byPower.get(server['OS-EXT-STS:power_state']) ?? 'unknown';
}

/** A server keeps its old status while it is stopped, started, shelved or deleted. Only its task tells. */
export function stateOf(server: NovaServer): MachineState {
  const task = server['OS-EXT-STS:task_state'] ?? '';
  // Until a resize is confirmed, the status says nothing of power.
  const state = awaitsConfirmation(server) ? powerOf(server) : (byStatus.get(server.status) ?? 'unknown');
  if (state === 'gone') return state;
  if (task.endsWith('deleting')) return 'deleting';
  if (/^(powering-off|shelving|suspending|pausing)/.test(task)) return 'stopping';
  if (state === 'failed' && task.startsWith('reboot')) return 'pending';
  return /^(powering-on|unshelving|spawning|resuming|unpausing)/.test(task) ? 'pending' : state;
}

export function awaitsConfirmation({ status }: NovaServer): boolean {
  return status === 'VERIFY_RESIZE';
}

/** Nova refuses most calls on a server that has a task running. */
export function isBusy(server: NovaServer): boolean {
  return Boolean(server['OS-EXT-STS:task_state']) || /^(BUILD|RESIZE|REVERT_RESIZE|MIGRATING)$/.test(server.status);
}

export function isShelved({ status }: NovaServer): boolean {
  return status.startsWith('SHELVED');
}
