import type { Cluster, NodeRef } from '../../../model/cluster.ts';
import type { Machine } from '../../../model/inventory.ts';
import type { Entry } from '../../../model/journal.ts';
import { formatRanges, nameOf, parseRanges } from '../../../model/names.ts';
import type { Owner } from '../../../model/usage.ts';

/** A stack's machines have no numbers, so each is a pool to itself. */
function seatOf(node: NodeRef): NodeRef {
  return node.number === 0 ? { pool: nameOf(node), number: 0 } : node;
}

function keyOf(node: NodeRef): string {
  const { pool, number } = seatOf(node);
  return `${number} ${pool}`;
}

/** The nodes that one operation has asked its cloud to start or to power on. */
export class Claims {
  #actor: string | null = null;
  #started = false;
  readonly #launched = new Set<string>();
  readonly #poweredOn = new Set<string>();

  /** `actor` is for a history that names none, as a builder's. */
  constructor(history: readonly Entry[], actor: string) {
    if (history.length === 0) [this.#actor, this.#started] = [actor, true];
    for (const entry of history) this.hear(entry);
  }

  hear(entry: Entry): void {
    if (entry.type === 'opened') this.#actor = entry.actor;
    if (entry.type === 'started') this.#started = true;
    // What comes before the start is inherited from another operation.
    if (entry.type !== 'intent' || !this.#started) return;
    const { call } = entry;
    if (call.action === 'on') for (const id of call.ids) this.#poweredOn.add(id);
    if (call.action === 'launch')
      for (const number of call.batch.numbers) this.#launched.add(keyOf({ pool: call.batch.pool, number }));
  }

  claimantOf(machine: Machine): string | null {
    const isUp = machine.state === 'pending' || machine.state === 'running';
    return this.#launched.has(keyOf(machine)) || (isUp && this.#poweredOn.has(machine.id)) ? this.#actor : null;
  }
}

/** Whom each node is put down to. */
export class Owners {
  readonly #actors = new Map<string, string>();

  constructor(owners: readonly Owner[]) {
    for (const { actor, pool, numbers } of owners)
      for (const number of parseRanges(numbers) ?? []) this.#actors.set(`${number} ${pool}`, actor);
  }

  of(node: NodeRef): string | undefined {
    return this.#actors.get(keyOf(node));
  }

  set(node: NodeRef, actor: string): void {
    this.#actors.set(keyOf(node), actor);
  }

  /** A wanted node keeps its owner while it is not listed, since a listing may lag. */
  among({ wanted }: Cluster, machines: readonly Machine[]): Owner[] {
    const groups = new Map<string, { actor: string; pool: string; numbers: Set<number> }>();
    for (const node of [...wanted, ...machines]) {
      const actor = this.of(node);
      if (actor === undefined) continue;
      const { pool, number } = seatOf(node);
      const group = groups.get(`${pool} ${actor}`) ?? { actor, pool, numbers: new Set<number>() };
      groups.set(`${pool} ${actor}`, group);
      group.numbers.add(number);
    }
    return [...groups.values()].map(({ actor, pool, numbers }) => ({
      actor,
      pool,
      numbers: formatRanges([...numbers].toSorted((a, b) => a - b)),
    }));
  }
}
