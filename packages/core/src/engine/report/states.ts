import type { FilesystemView } from '../../model/filesystem-view.ts';
import type { NodeState } from '../../model/node.ts';
import type { OperationState } from '../../model/operation.ts';
import type { ClusterState } from '../../model/view.ts';
import type { Volume } from '../../model/volume.ts';
import type { Tone } from './report.ts';

export const stateTones: Record<NodeState | ClusterState | OperationState, Tone> = {
  running: 'good',
  ready: 'good',
  succeeded: 'good',
  pending: 'busy',
  stopping: 'busy',
  deleting: 'busy',
  changing: 'busy',
  destroying: 'busy',
  partial: 'busy',
  cancelled: 'busy',
  stopped: 'faint',
  unknown: 'faint',
  degraded: 'bad',
  failed: 'bad',
  missing: 'bad',
  interrupted: 'bad',
};

export const volumeTones: Record<Volume['state'] | NonNullable<FilesystemView['state']>, Tone> = {
  connected: 'good',
  kept: 'plain',
  unknown: 'faint',
  missing: 'bad',
  attached: 'good',
  available: 'plain',
  creating: 'busy',
  changing: 'busy',
  deleting: 'busy',
  failed: 'bad',
};
