import { MusterError } from '../../../base/errors.ts';
import { unlessAborted } from '../../../base/promises.ts';
import type { Batch } from '../../../cloud/contract.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { isLeaving, type Machine } from '../../../model/inventory.ts';
import { marketsOf, type ZoneOffer } from '../../../model/placement.ts';
import type { Pool } from '../../../model/template.ts';
import { type Freedom, freedomOf } from './freedom.ts';
import { type Choice, choicesLeft, type Need, type Refusal } from './order.ts';
import { PoolZones } from './pool-zones.ts';
import { Shortages } from './shortages.ts';
import { describeTries, whatWouldHelp } from './wording.ts';
import { ZoneHold } from './zone-hold.ts';

/** Says where one launch step asks next, and makes that zone ready. */
export class Placer {
  readonly pool: Pool;
  readonly hold: ZoneHold;
  /** By machine id. */
  readonly launched = new Map<string, Choice>();
  readonly #run: Run;
  readonly #zones: PoolZones;
  readonly #shortages: Shortages;
  readonly #freedom: Freedom;
  /** The ids of the failed machines that this step has removed. */
  readonly #replaced: ReadonlySet<string>;
  #hasMachines: boolean;
  #surveying: Promise<void> | undefined;
  /** Null until the first choice has failed, so that a launch that gets it makes no call for the others. */
  #offers: ZoneOffer[] | null = null;

  private constructor(
    run: Run,
    pool: Pool,
    zones: PoolZones,
    shortages: Shortages,
    listed: Machine[],
    vacant: Set<number>,
  ) {
    const machines = listed.filter(({ number }) => !vacant.has(number));
    this.pool = pool;
    this.#run = run;
    this.#zones = zones;
    this.#shortages = shortages;
    this.#replaced = new Set(listed.flatMap(({ id, number }) => (vacant.has(number) ? id : [])));
    this.#hasMachines = machines.length > 0;
    this.#freedom = freedomOf(run.cluster, pool, zones.home, machines);
    this.hold = new ZoneHold(
      this.#freedom.kind === 'stays' ? this.#freedom.zone : zones.home,
      this.#freedom.kind !== 'moves',
    );
  }

  /** `vacant` are the numbers that have no machine by now, whatever the listing says. */
  static async open(run: Run, name: string, listing: readonly Machine[], vacant: readonly number[]): Promise<Placer> {
    const pool = run.cluster.template.pools.find((candidate) => candidate.name === name);
    if (!pool) throw new MusterError('stale', `${run.cluster.name} no longer has the pool ${name}.`);
    const zones = new PoolZones(run, name, await run.provider.zoning?.());
    const listed = listing.filter((machine) => machine.pool === name && !isLeaving(machine));
    return new Placer(run, pool, zones, await Shortages.read(run), listed, new Set(vacant));
  }

  /** The best choice that is left, with its zone open. The caller ends its `hold`. Null if none is left. */
  async take(need: Need): Promise<Choice | null> {
    for (;;) {
      await this.#surveyIfNeeded(need);
      const choice = this.#best(need);
      if (choice === 'wait') await unlessAborted(this.hold.changed(), this.#run.signal);
      else if (choice === null) return null;
      else {
        this.hold.beginAsking(choice.zone);
        if (await this.#zones.open(choice.zone)) return choice;
        this.hold.endAsking();
        this.#goHomeIfOutOfReach();
      }
    }
  }

  async hasChoice(need: Need): Promise<boolean> {
    await this.#surveyIfNeeded(need);
    return this.#choices(need).length > 0;
  }

  /** It names only what a provider would not take by default. */
  batchFor({ market, type, zone }: Choice): Pick<Batch, 'type' | 'zone' | 'market'> {
    const markets = marketsOf(this.pool);
    return { type, ...(zone !== null && zone !== this.#zones.home && { zone }), ...(markets.length > 1 && { market }) };
  }

  async noteRefusal({ choice, fault }: Refusal): Promise<void> {
    if (fault.kind === 'capacity') await this.#shortages.add(choice);
  }

  /** For a node that has run out of choices. `last` is the cloud's last answer about it. */
  explain(need: Need, last = need.refused.at(-1)?.fault.message): string {
    const isTied = need.zone !== undefined && (this.#freedom.kind === 'spreads' || this.#zones.home !== null);
    const cause =
      last ?? [...this.#zones.closed.values()].at(-1)?.message ?? `No zone offers ${need.types.join(' or ')}.`;
    const mayUseZones = this.#zones.home !== null && this.hold.state === 'fixed';
    return [cause, describeTries(need.refused), whatWouldHelp(this.pool, need.refused, { isTied, mayUseZones })]
      .filter(Boolean)
      .join(' ');
  }

  /** Where the pool now is, if this step has moved it or found it away from its home. */
  get newHome(): string | null {
    const isAway = this.#freedom.kind !== 'spreads' && this.hold.zone !== this.#zones.home;
    return isAway && this.#hasMachines ? this.hold.zone : null;
  }

  /** A pool's home follows its machines, and does not go ahead of them, so tries that get nothing leave it as it was. */
  async finish(booted: ReadonlySet<string>): Promise<void> {
    this.#hasMachines ||= booted.size > 0;
    if (this.newHome !== null) await this.#zones.moveTo(this.newHome);
  }

  /** Adopted machines can be in a zone that the cluster's network will never reach. Their pool must still grow. */
  #goHomeIfOutOfReach(): void {
    const kind = this.#zones.closed.get(this.hold.zone)?.kind;
    const isForGood = kind === 'invalid' || kind === 'capacity';
    if (isForGood && this.#freedom.kind === 'stays' && !this.pool.fabric) this.hold.zone = this.#zones.home;
  }

  #best(need: Need): Choice | 'wait' | null {
    const choices = this.#choices(need);
    const [best] = choices;
    const { state, zone } = this.hold;
    if (!best || state === 'free' || state === 'fixed' || best.zone === zone) return best ?? null;
    // An answer comes soon, but whether a machine stays shows only once it runs.
    return (state === 'granted' && choices.find((choice) => choice.zone === zone)) || 'wait';
  }

  #choices(need: Need): Choice[] {
    const poolTypes = this.#run.cluster.resolution.pools.find(({ name }) => name === this.pool.name)?.types;
    const isOffered = ({ market, type, zone }: Choice): boolean => {
      const offer = this.#offers?.find(({ name }) => name === zone);
      if (!offer) return true;
      return (offer.markets?.includes(market) ?? true) && (offer.types.includes(type) || !poolTypes?.includes(type));
    };
    const zones = this.#zonesFor(need).filter((zone) => !this.#zones.closed.has(zone));
    const wasFull = (choice: Choice): boolean => this.#shortages.has(choice);
    return choicesLeft({ markets: marketsOf(this.pool), types: need.types, zones, isOffered, wasFull }, need.refused);
  }

  #zonesFor(need: Need): (string | null)[] {
    const { home } = this.#zones;
    if (need.zone !== undefined) return [home === null && !this.pool.zones ? null : (need.zone ?? home)];
    if (!this.#mayChoose(need)) return [this.hold.zone];
    if (this.#offers?.length) return this.#offers.map(({ name }) => name);
    return home === null && Array.isArray(this.pool.zones) ? this.pool.zones : [home];
  }

  #mayChoose({ zone }: Need): boolean {
    return zone === undefined && (this.#freedom.kind === 'spreads' || this.hold.state !== 'fixed');
  }

  async #surveyIfNeeded(need: Need): Promise<void> {
    if (!this.#mayChoose(need)) return;
    const { home } = this.#zones;
    const atHome = { markets: marketsOf(this.pool), types: need.types, zones: [home] };
    const overQuota = need.refused.filter(({ fault }) => fault.kind === 'quota');
    const [first] = choicesLeft({ ...atHome, isOffered: () => true, wasFull: () => false }, overQuota);
    if (!first) return;
    const isHomeFirst = home !== null && (!Array.isArray(this.pool.zones) || this.pool.zones[0] === home);
    const isFull = overQuota.length < need.refused.length || this.#shortages.has(first);
    if (!isHomeFirst || isFull) await (this.#surveying ??= this.#survey());
  }

  async #survey(): Promise<void> {
    if (this.#freedom.kind === 'moves') {
      // One listing does not prove that a pool is empty. Until now, it can only have been asked for at home.
      const isEarlier = ({ id, pool }: Machine): boolean =>
        pool === this.pool.name && !this.#replaced.has(id) && !this.launched.has(id);
      const listing = await this.#run.poller.next();
      if (listing.some((machine) => isEarlier(machine) && !isLeaving(machine))) return this.hold.fix();
    }
    this.#offers = await this.#zones.offers();
  }
}
