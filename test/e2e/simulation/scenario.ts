import type { Dice } from './dice.ts';

export const machinePrices: Record<string, number> = {
  'sim.small': 0.1,
  'sim.medium': 0.2,
  'sim.large': 0.4,
  'sim.xlarge': 0.8,
};
export const gbHourly = 0.001;

/** What no edit of the config changes. */
export interface Layout {
  scheduler: boolean;
  /** The pool that serves `/home`. */
  homePool: 'login' | 'storage' | null;
}

export const members = ['U0ADA', 'U0BO'];

/** One of `slack.access`, as it is written. */
export interface Rule {
  users: string[];
  clusters: string[];
  can: string[];
  templates?: string[];
  pools?: string[];
  sizes?: string[];
  max_nodes?: number;
  max_volume_gb?: number;
  max_hourly?: number;
  /** In whole hours. */
  max_lease?: string;
}

/** One seed's config, as people write and edit it. A plain one uses no feature, so more can be promised of it. */
export class Scenario {
  readonly plain: boolean;
  readonly layout: Layout;
  readonly allowsDuplicateNames: boolean;
  readonly template: any;
  rules: Rule[] = [];
  readonly #dice: Dice;

  constructor(dice: Dice, plain: boolean) {
    this.#dice = dice;
    this.plain = plain;
    const has = (share: number) => !this.plain && dice.chance(share);
    const scheduler = has(0.85);
    this.layout = { scheduler, homePool: has(0.3) ? 'storage' : scheduler ? 'login' : null };
    this.allowsDuplicateNames = this.plain || has(0.2);

    const login: any = { count: 1, size: 'small' };
    const compute: any = { count: this.plain ? 3 : 2, required: 1, size: ['large', 'medium'] };
    const pools: any = { login, compute };
    this.template = { cloud: 'sim', image: 'ubuntu-24.04', pools };
    if (this.plain) return;

    if (has(0.5)) compute.size.reverse();
    if (scheduler) {
      login.groups = ['slurm_master'];
      Object.assign(compute, { groups: ['slurm_worker'], drain: 'slurm', drain_timeout: '5m' });
      if (has(0.45)) Object.assign(compute, { max: 5, autoscale: { idle: '5m' } });
    }
    if (has(0.3)) compute.spot = dice.pick([true, 'prefer']);
    if (has(0.4)) compute.zones = this.#zones();
    if (has(0.12)) compute.reservation = 'res-1';
    if (has(0.12)) compute.fabric = true;
    if (this.layout.homePool === 'storage') pools.storage = { count: 1, size: 'small', groups: ['nfs_server'] };
    if (this.layout.homePool && has(0.4)) pools[this.layout.homePool].volumes = { home: { size: 50, mount: '/home' } };
    if (has(0.4)) compute.volumes = { work: { size: 10, scratch: dice.chance(0.7) } };
    if (has(0.3)) this.template.filesystems = this.#filesystems();
    if (has(0.55)) this.template.budget = this.#budget();
    if (has(0.55)) this.template.expires = this.#expiry();
    if (has(0.1)) this.template.schedule = { timezone: 'UTC', on: '08:00', off: '10:00' };
    if (!compute.autoscale && has(0.15))
      this.template.schedule = {
        timezone: 'UTC',
        ...this.template.schedule,
        counts: { compute: { '08:00': 4, '11:00': 1 } },
      };
    if (has(0.4)) compute.repair = true;
    if (has(0.15)) login.repair = true;
    if (has(0.15)) this.template.idle_off = '10m';
    if (has(0.6)) this.drawRules();
  }

  drawRules(): void {
    const dice = this.#dice;
    const sometimes = <T>(share: number, value: T) => (dice.chance(share) ? value : undefined);
    const commands = ['up', 'update', 'scale', 'power', 'add', 'rm', 'rebuild', 'set', 'volume'];
    this.rules = members.flatMap((user) => [
      {
        users: [user],
        clusters: dice.pick([['*'], ['*'], ['*'], ['*'], ['lab'], ['two', 'net']]),
        can: [
          ...commands.filter(() => dice.chance(0.9)),
          ...['destroy', 'erase', 'jobs'].filter(() => dice.chance(0.3)),
        ],
        templates: dice.pick([undefined, ['lab'], ['lab'], ['other']]),
        pools: sometimes(0.25, ['compute']),
        sizes: sometimes(0.2, ['small', 'medium', 'xlarge']),
        max_nodes: sometimes(0.25, 4),
        max_volume_gb: sometimes(0.3, dice.pick([60, 3000])),
        max_hourly: sometimes(0.4, dice.pick([1.2, 2])),
        max_lease: sometimes(0.2, '3h'),
      },
      { users: [user], clusters: ['*'], can: ['view', ...(sometimes(0.15, [dice.pick(['erase', 'power'])]) ?? [])] },
    ]);
  }

  #zones(): string | string[] {
    return this.#dice.pick(['any', ['sim-1a', 'sim-1b'], ['sim-1c', 'sim-1b', 'sim-1a'], ['sim-1b', 'sim-1c']]);
  }

  #filesystems(): object {
    const [data, apps] = [{ mount: '/data' }, { mount: '/apps', size: 30, pools: ['compute'] }];
    return this.#dice.pick([{ data }, { data }, { apps }, { data, apps }]);
  }

  #budget(): object {
    const [hourly, monthly] = [this.#dice.pick([1.3, 1.7, 2.5]), this.#dice.pick([1, 5])];
    return this.#dice.pick([{ hourly }, { monthly }, { hourly, monthly }]);
  }

  #expiry(): object {
    const [after, grace] = [this.#dice.pick(['1h', '4h']), this.#dice.pick([undefined, '30m'])];
    // oxlint-disable-next-line unicorn/no-thenable -- The config's own key.
    return { after, grace, then: this.#dice.pick(['off', 'destroy']) };
  }

  /** Makes one edit to the template, and says which. */
  edit(): string {
    const [dice, { template }] = [this.#dice, this];
    const { compute } = template.pools;
    const key = dice.pick([
      'count',
      'size',
      'volumes',
      'volumes',
      'budget',
      'expires',
      'autoscale',
      'zones',
      'filesystems',
      'filesystems',
    ]);
    if (key === 'zones') compute.zones = dice.chance(0.8) ? this.#zones() : undefined;
    if (key === 'count') compute.count = 1 + dice.below(4);
    if (key === 'size') compute.size = dice.pick([['medium'], ['medium', 'xlarge'], ['large', 'medium']]);
    if (key === 'volumes')
      compute.volumes =
        compute.volumes && dice.chance(0.4)
          ? undefined
          : { work: { size: 10, scratch: !compute.volumes?.work.scratch } };
    if (key === 'filesystems') template.filesystems = dice.chance(0.6) ? this.#filesystems() : undefined;
    if (key === 'budget') template.budget = dice.chance(0.8) ? this.#budget() : undefined;
    if (key === 'expires') template.expires = dice.chance(0.8) ? this.#expiry() : undefined;
    if (key === 'autoscale' && this.layout.scheduler && !template.schedule?.counts)
      Object.assign(compute, { max: 5, autoscale: compute.autoscale ? undefined : { idle: '5m' } });
    return `${key}: ${JSON.stringify(template[key] ?? compute[key])}`;
  }

  /** JSON is YAML too. */
  config(): string {
    const others = { disk_gb_month: gbHourly * 730, filesystem_gb_month: gbHourly * 730, address_hour: 0, nat_hour: 0 };
    const sim = { provider: 'demo', prices: machinePrices, other_prices: others };
    const slack = this.rules.length > 0 && { slack: { access: this.rules } };
    return JSON.stringify({ clouds: { sim }, templates: { lab: this.template }, ...slack });
  }
}
