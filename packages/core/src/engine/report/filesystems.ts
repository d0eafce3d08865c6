import type { FilesystemView } from '../../model/filesystem-view.ts';
import { fields, span, table } from './layout.ts';
import type { Line, Span } from './report.ts';
import { volumeTones } from './states.ts';

type Fact = [name: string, value: Span | string | null];

function factsOf({ state, mount, readOnly, pools, type, sizeGb, source }: FilesystemView): Fact[] {
  return [
    ['state', state && span(state, volumeTones[state])],
    ['mount', mount && `${mount}${readOnly ? ' (read-only)' : ''}`],
    ['pools', mount && (pools?.join(', ') ?? 'all')],
    ['type', type],
    ['size', sizeGb === null ? null : `${sizeGb} GB`],
    ['source', source],
  ];
}

export function filesystemTable(filesystems: readonly FilesystemView[] = []): Line[] {
  if (filesystems.length === 0) return [];
  const rows = filesystems.map((filesystem) => [filesystem.name, ...factsOf(filesystem).map(([, value]) => value)]);
  return table(['FILE SYSTEM', 'STATE', 'MOUNT', 'POOLS', 'TYPE', 'SIZE', 'SOURCE'], rows, '  ');
}

export function filesystemFields(cluster: string, filesystem: FilesystemView): Line[] {
  return fields([['file system', span(`${cluster}/${filesystem.name}`, 'strong')], ...factsOf(filesystem)]);
}
