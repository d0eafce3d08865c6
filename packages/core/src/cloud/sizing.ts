import type { Cluster } from '../model/cluster.ts';
import { type Gpus, isGpuNamed, parseGpuName } from '../model/gpu.ts';
import { marketsOf } from '../model/placement.ts';
import { type CpuArchitecture, type SizeWish, wantsGpu } from '../model/size-wish.ts';
import { genericSizes, type Pool, type Template } from '../model/template.ts';
import { type Capacity, needsOf } from './generic-sizes.ts';
import type { QuoteOptions } from './pricing.ts';

/** The types of machine that an account may start. What it has read is kept, so open one for each command. */
export interface Sizing {
  /** Without those that the region lacks or that the account is barred from. A quota that cannot be read is a note. */
  list(query: SizeQuery): Promise<{ offers: SizeOffer[]; notes: string[] }>;
  /** For a cloud with a price list: an hour of each type, on demand and with Linux. Null if the list has none. */
  prices?(asking: QuoteOptions): Promise<MachinePrices | null>;
}

export interface MachinePrices {
  currency: string;
  /** By type, in lower case. */
  hourly: Record<string, number>;
}

export interface SizeQuery {
  /** A cloud that makes machines of any shape lists one that meets it. Types that do not meet it may have no `room`. */
  wish: SizeWish;
  /** Lists only types that can boot this pool's image, and suit its network and its provider's keys. */
  target?: { template: Template; pool: Pool; cluster?: Cluster | undefined };
}

/** `specialized` is hardware that nobody wants unasked, such as bare metal, an FPGA or a confidential VM. */
export type Caveat = 'burstable' | 'previous-generation' | 'partial-gpu' | 'specialized';

/** What the cloud does not tell is null. */
export interface SizeOffer extends Capacity {
  /** As a pool's `size` takes it. */
  type: string;
  gpus: Gpus | null;
  architecture: CpuArchitecture | null;
  localNvmeGb: number | null;
  fabric: boolean;
  spot: boolean;
  zones: string[] | null;
  caveat: Caveat | null;
  /** How many more the quotas allow, in the target's markets or else on demand. Null if none is known to limit it. */
  room: number | null;
}

/** One of which only the CPUs and the memory are known. */
export function plainOffer(type: string, { cpus, memoryMb }: Capacity): SizeOffer {
  const unknown = { architecture: null, localNvmeGb: null, zones: null, room: null };
  return { type, cpus, memoryMb, gpus: null, fabric: false, spot: false, caveat: null, ...unknown };
}

export function meets({ cpus, memoryMb, gpus, architecture }: SizeOffer, wish: SizeWish): boolean {
  if (cpus < (wish.cpus ?? 0) || memoryMb < (wish.memoryGb ?? 0) * 1024) return false;
  if (wish.arch !== undefined && wish.arch !== (architecture ?? 'x86_64')) return false;
  if (!wantsGpu(wish)) return wish.gpus === undefined || gpus === null;
  const name = parseGpuName(wish.gpu ?? 'any');
  return gpus !== null && gpus.count >= (wish.gpus ?? name.count ?? 1) && isGpuNamed(gpus, name);
}

/** How many fit in all of these quotas, each given as what is left of it and what one machine takes. */
export function roomIn(quotas: readonly (readonly [left: number | undefined, each: number])[]): number | null {
  const counts = quotas.flatMap(([left, each]) => (left === undefined || each <= 0 ? [] : Math.floor(left / each)));
  return counts.length > 0 ? Math.max(0, Math.min(...counts)) : null;
}

/** For each market that a query draws on, whether it is spot. */
export function spotnessOf({ target }: SizeQuery): boolean[] {
  return [...new Set(target ? marketsOf(target.pool).map((market) => market === 'spot') : [false])];
}

/** Each market has quotas of its own. */
export function roomInAny(rooms: readonly (number | null)[]): number | null {
  return rooms.includes(null) ? null : rooms.reduce<number>((sum, room) => sum + (room ?? 0), 0);
}

/** For a cloud that makes machines of any shape: the generic sizes, and the wish itself, with 2 GB for each CPU if it names none. */
export function shapesFor({ cpus, memoryGb }: SizeWish): Capacity[] {
  const shapes = genericSizes.flatMap((size) => needsOf(size) ?? []);
  const exact = { cpus: cpus ?? 1, memoryMb: Math.ceil((memoryGb ?? 2 * (cpus ?? 1)) * 1024) };
  return shapes.some((shape) => shape.cpus === exact.cpus && shape.memoryMb === exact.memoryMb)
    ? shapes
    : [...shapes, exact];
}
