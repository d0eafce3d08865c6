import type { FilesystemView } from '../../model/filesystem-view.ts';
import { span, table } from './layout.ts';
import type { Line } from './report.ts';

export function filesystemTable(filesystems: readonly FilesystemView[] = []): Line[] {
  if (filesystems.length === 0) return [];
  const rows = filesystems.map(({ name, state, mount, readOnly, pools, type, sizeGb, source }) => [
    name,
    state && span(state, state === 'connected' ? 'good' : state === 'missing' || state === 'failed' ? 'bad' : 'busy'),
    mount && `${mount}${readOnly ? ' (read-only)' : ''}`,
    mount && (pools?.join(', ') ?? 'all'),
    type,
    sizeGb === null ? null : `${sizeGb} GB`,
    source,
  ]);
  return table(['FILE SYSTEM', 'STATE', 'MOUNT', 'POOLS', 'TYPE', 'SIZE', 'SOURCE'], rows, '  ');
}
