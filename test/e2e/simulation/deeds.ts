import type { DemoVolume } from '../../../packages/core/src/providers/demo/state.ts';

export const nameOf = ({ pool, number }: { pool: string; number: number }) => pool + String(number).padStart(3, '0');

interface DiskErased {
  kind: 'disk erased';
  id: string;
  node: string;
  pool: string;
  hasRun: boolean;
  failed: boolean;
  shared: string[];
  market?: string;
}

interface MachinePlaced {
  kind: 'machine placed';
  node: string;
  pool: string;
  zone: string;
  market: string;
  /** The cloud took it, and will not start it. */
  dropped: boolean;
  /** The zones of its pool's other machines, and those in which its node has had one. */
  beside: string[];
  formerly: string[];
}

/** What truly happened in the cloud or to a job. */
export type Deed = {
  /** Null if no runner did it. */
  operation: string | null;
  clusterId: string;
  at: number;
  /** Its volume is a file system. */
  isShared?: true;
} & (
  | DiskErased
  | { kind: 'volume erased'; volume: DemoVolume }
  | { kind: 'backup erased'; key: string; name: string }
  | { kind: 'resource erased'; name: string }
  | { kind: 'job ended'; job: string; node: string; startedAt: number }
  | { kind: 'data taken'; from: 'volume' | 'backup'; name: string; ownerId: string; ownerName: string }
  | { kind: 'machine started'; how: 'launch' | 'power on' | 'resize'; node: string; pool: string; type: string }
  | MachinePlaced
  | { kind: 'volume out of reach'; name: string }
  | { kind: 'machine stopped'; node: string; pool: string }
  | { kind: 'volume allocated'; name: string; sizeGb: number }
  | { kind: 'file system disconnected'; name: string }
  | { kind: 'resource made'; name: string }
  | { kind: 'cluster founded'; namesakes: string[] }
);

export type DeedOf<K extends Deed['kind']> = Extract<Deed, { kind: K }>;

export function only<K extends Deed['kind']>(deeds: readonly Deed[], kind: K): DeedOf<K>[] {
  return deeds.filter((deed) => deed.kind === kind) as DeedOf<K>[];
}
