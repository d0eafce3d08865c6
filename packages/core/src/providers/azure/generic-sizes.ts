import type { Cluster } from '../../model/cluster.ts';
import { marketsOf } from '../../model/placement.ts';
import type { Pool } from '../../model/template.ts';
import { isSame } from './ids.ts';
import { isOfferedTo, type Offering, shapeOf, unmetNeeds } from './offerings.ts';
import type { AzureSession } from './session.ts';
import { genericShapeOf, typeOf } from './sizes.ts';
import { quotaKey, readUsages, type Usages } from './usages.ts';

/** Burstable, general-purpose and compute-optimized x64 sizes that can have premium disks. */
const ordinaryName = /^Standard_([BDF])\d+a?l?(d?)m?s(?:_v(\d+))?$/;

/** Chooses the types that generic sizes stand for. A new subscription has no quota for many families, and is not offered others. */
export class GenericSizes {
  readonly #offerings: readonly Offering[];
  readonly #usages: Usages;
  readonly #cluster: Cluster | undefined;
  /** The vCPUs of each family that earlier pools will take. */
  readonly #taken = new Map<string, number>();

  /** The pools of a `cluster` that exists keep their types, or its own nodes' use of a quota would change them. */
  constructor(offerings: readonly Offering[], usages: Usages, cluster?: Cluster) {
    this.#offerings = offerings;
    this.#usages = usages;
    this.#cluster = cluster;
  }

  /** A size that is not generic is its own type. If no type will do, this gives the usual one, whose fault is then reported. */
  typeFor(pool: Pool, size: string, fits: (offering: Offering) => boolean): string {
    const usable = (offering: Offering): boolean =>
      isOfferedTo(pool, offering) && unmetNeeds(pool, offering).length === 0 && fits(offering);
    const candidates = this.#candidates(size).filter(usable);
    const earlier = this.#earlierType(pool, size);
    // One that Azure has withdrawn must be reported, since a rebuild would still ask for it.
    if (earlier !== undefined && this.#isWithdrawn(pool, earlier)) return earlier;
    const chosen =
      candidates.find(({ name }) => isSame(name, earlier)) ??
      candidates.find((offering) => this.#room(pool, offering) >= Math.max(1, pool.count)) ??
      candidates.toSorted((a, b) => this.#room(pool, b) - this.#room(pool, a))[0];
    return chosen?.name ?? typeOf(size);
  }

  /** Notes that a pool's nodes will be of this type. */
  reserve(pool: Pool, offering: Offering | undefined): void {
    if (
      !offering ||
      marketsOf(pool)[0] !== 'on-demand' ||
      this.#cluster?.template.pools.some(({ name }) => name === pool.name)
    )
      return;
    const family = quotaKey(offering.family);
    this.#taken.set(family, (this.#taken.get(family) ?? 0) + pool.count * shapeOf(offering).cpus);
  }

  #isWithdrawn({ name }: Pool, type: string): boolean {
    const before = this.#cluster?.template.pools.find((pool) => pool.name === name);
    const offering = this.#offerings.find((it) => isSame(it.name, type));
    return !offering || (before !== undefined && !isOfferedTo(before, offering));
  }

  #earlierType({ name }: Pool, size: string): string | undefined {
    const index = this.#cluster?.template.pools.find((pool) => pool.name === name)?.sizes.indexOf(size) ?? -1;
    const ofNode = this.#cluster?.wanted.find(({ pool, sized }) => pool === name && sized?.size === size)?.sized?.type;
    return this.#cluster?.resolution.pools.find((pool) => pool.name === name)?.types[index] ?? ofNode;
  }

  /** How many fit in their family's quota, which only on-demand VMs count against. */
  #room(pool: Pool, offering: Offering): number {
    const family = quotaKey(offering.family);
    const left = marketsOf(pool).includes('on-demand') ? this.#usages.get(family)?.left : undefined;
    if (left === undefined) return Number.MAX_SAFE_INTEGER;
    return Math.max(0, Math.floor((left - (this.#taken.get(family) ?? 0)) / shapeOf(offering).cpus));
  }

  /** The usual type, then the others with its vCPUs and up to twice its memory, likely cheapest first. */
  #candidates(size: string): Offering[] {
    const shape = genericShapeOf(size);
    if (!shape) return [];
    const ranked = this.#offerings.flatMap((offering) => {
      const [, series, tempDisk = '', version = '1'] = ordinaryName.exec(offering.name) ?? [];
      const { cpus, memoryMb } = shapeOf(offering);
      const isAlike = cpus === shape.cpus && memoryMb >= shape.memoryMb && memoryMb <= 2 * shape.memoryMb;
      if (!series || !isAlike || (series === 'B' && !shape.mayBurst)) return [];
      return [
        {
          offering,
          isUsual: isSame(offering.name, typeOf(size)),
          memoryMb,
          kind: series + tempDisk,
          version: Number(version),
        },
      ];
    });
    return ranked
      .toSorted(
        (a, b) =>
          Number(b.isUsual) - Number(a.isUsual) ||
          a.memoryMb - b.memoryMb ||
          a.kind.localeCompare(b.kind, 'en') ||
          b.version - a.version ||
          a.offering.name.localeCompare(b.offering.name, 'en'),
      )
      .map(({ offering }) => offering);
  }
}

/** Empty if none of these sizes is generic, or if the quotas cannot be read, which `preflight` then notes. */
export async function usagesFor(session: AzureSession, sizes: readonly string[]): Promise<Usages> {
  const usages = sizes.some(genericShapeOf) ? await readUsages(session, 'Compute').catch(() => undefined) : undefined;
  return usages ?? new Map();
}
