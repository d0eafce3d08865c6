import type { MachineState } from '../../model/inventory.ts';
import type { Server } from './servers.ts';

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

/** A server keeps its old status while it is stopped, started, shelved or deleted. Only its task tells. */
export function stateOf(server: Server): MachineState {
  const task = server['OS-EXT-STS:task_state'] ?? '';
  const state = byStatus.get(server.status) ?? 'unknown';
  if (state === 'gone') return state;
  if (task.endsWith('deleting')) return 'deleting';
  if (/^(powering-off|shelving|suspending|pausing)/.test(task)) return 'stopping';
  return /^(powering-on|unshelving|spawning|resuming|unpausing)/.test(task) ? 'pending' : state;
}

export function isShelved({ status }: Server): boolean {
  return status.startsWith('SHELVED');
}
