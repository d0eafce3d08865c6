import assert from 'node:assert/strict';
import { MusterError } from '../../../packages/core/src/base/errors.ts';
import type { Act, Site } from './act.ts';
import { chooseCommand, chooseSequence, upLine } from './commands.ts';
import { type Counts, topicsOf, topicsOfRefusal } from './counts.ts';
import { nameOf, only } from './deeds.ts';
import { Dice } from './dice.ts';
import { checkFilesystems, checkKeptListed } from './filesystems.ts';
import { Lab, type Offer, type TickWay } from './lab.ts';
import type { Interruption } from './mortal-runner.ts';
import { checkPlacement, drawScarcity } from './placement.ts';
import { checkAccounted, checkBounds, checkSuccess, checkWriter } from './promises.ts';
import { findUnrightful, hasScratch } from './rights.ts';
import { members } from './scenario.ts';
import { findUnshown } from './shown.ts';

const [minute, hour] = [60_000, 3_600_000];

export const isPlain = (seed: number) => seed % 4 === 0;

/** One seed's commands, ticks, jobs, faults and crashes. */
export class Story {
  /** What has happened, in words that are the same at each playing. */
  readonly told: string[] = [];
  readonly #dice: Dice;
  readonly #lab: Lab;
  readonly #counts: Counts;
  /** Plans that were saved, or are still on somebody's screen. */
  readonly #pending: (Offer & { saved: boolean })[] = [];
  #sequence: ReturnType<typeof chooseSequence> = [];
  /** The clusters whose writer has a record of them, each with that store. */
  readonly #kept = new Map<string, Site>();
  /** Those whose last operation ended well, so that their ledger knows their rate. */
  readonly #metered = new Set<string>();

  constructor(seed: number, folder: string, counts: Counts) {
    this.#dice = new Dice(seed);
    this.#lab = new Lab(folder, this.#dice, isPlain(seed));
    this.#counts = counts;
  }

  /** Throws if a promise or an invariant is broken. */
  async play(): Promise<void> {
    const [dice, { scenario, sites, weather, cloud }] = [this.#dice, this.#lab];
    const { plain } = scenario;
    this.#count(['runs']);
    this.told.push(scenario.config());
    if (!plain && dice.chance(0.25)) cloud.scarcity = { capacities: { 'sim-1a': dice.below(3) } };
    this.told.push(`capacity is ${JSON.stringify(cloud.scarcity)}`);
    // A plain story has another store's cluster of the same name standing by.
    await (plain ? this.#give(sites[1], 'up lab compute=1') : this.#give(sites[0], 'up lab'));
    await this.#pass(10_000);
    for (let steps = plain ? 3 + dice.below(6) : 6 + dice.below(8); steps > 0 || this.#sequence.length > 0; steps--) {
      const isRough = plain || dice.chance(0.4);
      weather.storminess = isRough ? dice.pick([0, 0.05, 0.3]) : 0;
      weather.grant = dice.pick([Infinity, Infinity, Infinity, ...(isRough ? [0, 1] : [])]);
      if (dice.chance(0.4)) {
        cloud.scarcity = drawScarcity(dice);
        this.told.push(`capacity is now ${JSON.stringify(cloud.scarcity)}`);
      }
      cloud.bootFailures = !plain && dice.chance(0.1) ? 0.5 : 0;
      cloud.scheduler.silent = dice.chance(0.05);
      const interruption: Interruption = {
        kind: dice.pick(['crash', 'crash', 'cancel'] as const),
        at: 1 + dice.below(dice.pick([25, 90])),
      };
      if (scenario.layout.scheduler) this.#submitJobs();
      await this.#step(isRough && dice.chance(0.6) ? interruption : undefined);
      if (dice.chance(0.2)) this.#changeOutside();
      await this.#pass(dice.pick([0, 0, 300, 5000, hour, ...(plain ? [] : [10 * minute, 5 * hour])]));
    }
    await this.#finish();
  }

  async #step(interruption?: Interruption): Promise<unknown> {
    const [dice, lab] = [this.#dice, this.#lab];
    const { scenario, sites } = lab;
    if (scenario.plain) return this.#give(sites[0], chooseCommand(dice, lab, sites[0], 'lab'), interruption);
    if (this.#sequence.length === 0 && dice.chance(0.08)) this.#sequence = chooseSequence(dice);
    const next = dice.chance(0.8) ? this.#sequence.shift() : undefined;
    if (next) return this.#ask(sites[next.store], next.line, interruption);
    const site = sites[Number(dice.chance(0.13))];
    const name = dice.chance(0.13) ? 'two' : 'lab';
    const { stored } = site;
    if (this.#pending.length > 0 && dice.chance(0.4)) return this.#confirm(interruption);
    const { pools, schedule, idle_off: idleOff } = scenario.template;
    const isPatient = pools.compute.repair || idleOff;
    const hasPolicy = stored.leases.keys().length > 0 || pools.compute.autoscale || schedule || isPatient;
    if (hasPolicy && stored.clusters.keys().length > 0 && dice.chance(0.35)) {
      // These two policies act only on what an earlier tick has seen too.
      for (let earlier = isPatient ? dice.below(3) : 0; earlier > 0; earlier--) {
        await this.#tick(site);
        await this.#pass(10 * minute);
      }
      return this.#tick(site, interruption);
    }
    const edits = stored.clusters.get(name) && dice.chance(0.13);
    if (edits) {
      this.told.push(`the config is edited to ${scenario.edit()}`);
      lab.writeConfig();
    }
    return this.#ask(site, edits ? `${upLine(name)} --update` : chooseCommand(dice, lab, site, name), interruption);
  }

  /** Has somebody give a command, at the shell or in Slack, and confirm it now or later. */
  async #ask(site: Site, line: string, interruption?: Interruption): Promise<void> {
    const [dice, lab] = [this.#dice, this.#lab];
    const { scenario, sites } = lab;
    const later = dice.chance(0.15);
    // The bot serves the first store, and takes no command that reads its host's files.
    const inSlack =
      site === sites[0] && scenario.rules.length > 0 && !/^(adopt|forget|stack deploy)/.test(line) && dice.chance(0.6);
    await this.#give(site, line, interruption, { later, actor: inSlack ? dice.pick(members) : site.name });
    if (!inSlack || !later || dice.chance(0.5)) return;
    scenario.drawRules();
    lab.writeConfig();
    this.told.push(`the rules are edited to ${JSON.stringify(scenario.rules)}`);
  }

  /** Returns how it ended: an operation's state, `unchanged`, `kept` or `refused`. */
  async #give(
    site: Site,
    line: string,
    interruption?: Interruption,
    { later = false, actor = site.name } = {},
  ): Promise<string> {
    const lab = this.#lab;
    const { clusters } = site.stored;
    const [verb, word] = line.split(' ');
    const meant = verb === 'resume' ? lab.lineOf(word) : line;
    const recordOf = () => clusters.get(/\btwo\b/.test(meant) ? 'two' : /\bnet\b/.test(meant) ? 'net' : 'lab');
    const before = recordOf();
    this.#tell(actor, verb === 'resume' ? `resume (${meant})` : line, interruption);
    return this.#judged(async () => {
      const offer = await lab.plan(site, actor, line);
      if (offer && !later) return lab.start(offer, interruption);
      if (offer) {
        const saved = verb !== 'resume' && actor === site.name && this.#dice.chance(0.6);
        if (saved) await lab.save(offer);
        this.#pending.push({ ...offer, saved });
        return 'kept';
      }
      const record = recordOf() ?? before;
      if (verb !== 'adopt' && verb !== 'forget') {
        if (record && this.#kept.get(record.id) === site) checkSuccess(lab.cloud, meant, record.id, recordOf());
        return 'unchanged';
      }
      this.#noteRecordChange(site, record!.id, verb);
      this.#count([`ran ${verb}`]);
      return 'succeeded';
    });
  }

  #noteRecordChange(site: Site, id: string, verb: 'adopt' | 'forget'): void {
    const { writers, spent } = this.#lab;
    site.held.add(id);
    if (verb === 'forget' && this.#kept.get(id) !== site) return;
    spent.delete(id);
    this.#metered.delete(id);
    if (verb === 'forget') return void this.#kept.delete(id);
    if (writers.has(id) && writers.get(id) !== site) this.#count(['changed its writer']);
    writers.set(id, site);
    this.#kept.set(id, site);
  }

  async #confirm(interruption?: Interruption): Promise<void> {
    const [offer] = this.#pending.splice(this.#dice.below(this.#pending.length), 1);
    // A person takes longer than the second for which the plan's listing is reused.
    await this.#pass(1000);
    const way = offer.saved ? 'apply' : 'confirm';
    this.#tell(offer.actor, `${way} (${this.#lab.lineOf(offer.proposal.plan.id)})`, interruption);
    await this.#judged(async () => {
      const acts = await (offer.saved ? this.#lab.apply(offer, interruption) : this.#lab.start(offer, interruption));
      this.#count([offer.saved ? 'applied a saved plan' : 'confirmed a plan later']);
      return acts;
    });
  }

  async #tick(site: Site, interruption?: Interruption): Promise<void> {
    const roll = this.#dice.below(10);
    const way: TickWay = roll < 7 ? 'tick' : roll < 9 ? 'tick --plan' : 'tick, by a clock that is a day ahead';
    this.#tell(site.name, way, interruption);
    this.#count([way]);
    await this.#judged(async () => {
      const { offers, acts } = await this.#lab.tick(site, way, interruption);
      this.#pending.push(...offers.map((offer) => ({ ...offer, saved: true })));
      for (const { actor, request } of acts) this.told.push(`  ${actor}: ${request.line}`);
      return acts.length > 0 ? acts : offers.length > 0 ? 'kept' : 'unchanged';
    });
  }

  /** Takes one step, and holds all that happened in it to the promises and the invariants. */
  async #judged(work: () => Promise<Act[] | string>): Promise<string> {
    const { cloud } = this.#lab;
    const result = await work().catch((error: unknown) => {
      if (!(error instanceof MusterError) || error.kind === 'internal') throw error;
      this.#count(topicsOfRefusal(error.message));
      if (process.env.MUSTER_TEST_VERBOSE) this.told.push(`  ${error.message}`);
      return 'refused';
    });
    const acts = typeof result === 'string' ? [] : result;
    const ending = typeof result === 'string' ? result : acts.map((act) => act.ending).join(' and ');
    this.told.push(`  ${ending}`);
    for (const { operation } of cloud.deeds.splice(0))
      assert.ok(
        acts.some(({ id }) => id === operation),
        'The cloud was changed outside any operation.',
      );
    for (const act of acts) this.#judge(act);
    for (const id of cloud.holdings.keys()) checkAccounted(cloud, this.#kept.get(id), id);
    return ending;
  }

  #judge(act: Act): void {
    const { cloud, scenario, halfDestroyed, writers } = this.#lab;
    const { site, cluster, request, ending, after, deeds } = act;
    const { id } = cluster;
    if (process.env.MUSTER_TEST_VERBOSE)
      this.told.push(
        ...[
          act.shown,
          ...deeds,
          site.stored.operation(act.id)?.message,
          after && { wanted: after.wanted.map(nameOf), dropped: after.dropped, populated: after.populated },
        ].map((one) => `    ${JSON.stringify(one)}`),
      );
    if (!request.before && !site.held.has(id) && !request.line.startsWith('volume')) {
      site.held.add(id);
      site.founders.set(id, act.actor);
      this.#kept.set(id, site);
    }
    // A store that still has a record of a destroyed cluster may start it again.
    if (only(deeds, 'cluster founded').length > 0) {
      writers.set(id, site);
      this.#kept.set(id, site);
    }
    checkWriter(act, writers.get(id));
    if (!cloud.holdings.has(id)) writers.delete(id);
    if (ending === 'succeeded' && hasScratch(request.before) && !hasScratch(cluster))
      for (const { key, clusterId } of cloud.volumes.values()) if (clusterId === id) site.promoted.add(key);
    if (!after && request.line.startsWith('destroy')) site.destroyed.add(id);
    this.#count(topicsOf(act));

    // Both are reported, since one deed often breaks both.
    const broken = [findUnshown(act, cloud), findUnrightful(act, cloud, scenario.rules)].filter(Boolean);
    assert.ok(broken.length === 0, broken.join(' '));
    checkBounds(act);
    checkPlacement(act);
    if (this.#kept.get(id) === site) checkFilesystems(act, cloud);
    // A lease's power-off waits for no job, and says so if it leaves nodes on for one.
    const isPartly = request.actor === 'policy:lease' && / stays? on/.test(site.stored.operation(act.id)!.message!);
    // A lease leaves out nodes that were stopping already. A node that has begun to reboot since the plan was made is on.
    const mustBeSettled = (node: string) =>
      request.line.startsWith('power on')
        ? act.shown.starts.some(({ nodes }) => nodes.includes(node))
        : request.actor !== 'policy:lease';
    if (ending === 'succeeded' && this.#kept.get(id) === site && !isPartly)
      checkSuccess(cloud, request.line, id, after, mustBeSettled);

    if (request.line.startsWith('extend')) return;
    if (ending === 'succeeded') this.#metered.add(id);
    else this.#metered.delete(id);
    if (request.line.startsWith('destroy') && deeds.length > 0) halfDestroyed.add(id);
    else if (!act.actor.startsWith('policy:')) halfDestroyed.delete(id);
  }

  #submitJobs(): void {
    const [dice, { cloud }] = [this.#dice, this.#lab];
    for (const [id, { name }] of cloud.holdings) {
      for (let jobs = dice.pick([0, 0, 1, 1, 3]); jobs > 0; jobs--) {
        const [inMs, lastsMs] = [dice.pick([0, 0, 0, 1500, 2 * minute]), dice.pick([minute, 30 * minute, 8 * hour])];
        const job = cloud.scheduler.submit(id, inMs, lastsMs);
        this.told.push(`${job} comes to ${name} in ${inMs / 1000} s, for ${lastsMs / minute} min`);
      }
      cloud.scheduler.advance(id);
    }
  }

  #changeOutside(): void {
    const [dice, { cloud, scenario, sites }] = [this.#dice, this.#lab];
    const record = sites[0].stored.clusters.get('lab');
    const victim = record && dice.pick(cloud.machinesOf(record.id));
    const goal = dice.pick(['gone', 'stopped', ...(scenario.plain ? [] : ['failed', 'failed'])]) as typeof victim.goal;
    if (!victim || (goal !== 'gone' && !cloud.isRunning(victim))) return;
    cloud.changeOutside(record.id, victim.id, goal);
    this.told.push(`${nameOf(victim)} is ${goal}, from outside`);
    this.#count([`node ${goal} from outside`]);
  }

  async #pass(ms: number): Promise<void> {
    const { cloud, clock, spent } = this.#lab;
    for (const id of this.#metered)
      if (this.#kept.has(id)) spent.set(id, (spent.get(id) ?? 0) + (cloud.rateOf(id) * ms) / hour);
    if (ms > 0) this.told.push(`${ms / 1000} s pass`);
    await clock.sleep(ms);
  }

  /** In fair weather, what was wanted is reached, and then nothing is left. */
  async #finish(): Promise<void> {
    const { weather, cloud, scenario, sites } = this.#lab;
    Object.assign(weather, { storminess: 0, grant: Infinity });
    [cloud.bootFailures, cloud.scheduler.silent, cloud.scarcity] = [0, false, {}];
    await this.#pass(this.#dice.pick([2000, 10_000]));
    const { stored } = sites[0];
    const last = stored.operation(stored.clusters.get('lab')?.lastOperation ?? null);
    if (last && last.state !== 'succeeded') {
      const ending = await this.#give(sites[0], `resume ${last.id}`);
      // No resume can power a machine that has gone, and a job, a budget or a failed node may rightly hold one up.
      const mayFail = last.command.startsWith('power') || !scenario.plain;
      assert.ok(ending === 'succeeded' || mayFail, 'A resume in fair weather did not succeed.');
    }
    for (const site of scenario.plain ? [sites[0]] : sites)
      for (const name of site.stored.clusters.keys()) {
        const destroy = () => this.#give(site, `${name === 'net' ? 'stack ' : ''}destroy ${name}`);
        let ending = await destroy();
        if (ending === 'refused' && !scenario.plain && (await this.#give(site, `adopt ${name}`)) === 'succeeded')
          ending = await destroy();
        assert.equal(ending, 'succeeded', 'A destroy in fair weather did not succeed.');
      }
    for (const [id, site] of this.#kept)
      assert.ok(!cloud.holdings.has(id) || (scenario.plain && site === sites[1]), 'A cluster was left behind.');
    for (const site of sites) await checkKeptListed(site, cloud);
  }

  #tell(actor: string, line: string, interruption?: Interruption): void {
    const { storminess } = this.#lab.weather;
    const conditions = [
      storminess > 0 && `with faults in ${storminess} of calls`,
      interruption && `with a ${interruption.kind} at point ${interruption.at}`,
    ];
    this.told.push(
      [`${actor}: ${line}`, ...conditions]
        .filter(Boolean)
        .join(', ')
        .replace(/\S+stack\.json/, 'FILE'),
    );
  }

  #count(topics: string[]): void {
    for (const topic of topics) this.#counts[topic] = (this.#counts[topic] ?? 0) + 1;
  }
}
