import { same } from './wire.ts';

/** What is left out stands for any. */
export interface StockPlace {
  size?: string;
  zone?: string;
  market?: 'spot' | 'on-demand';
}

/** How many more machines Azure has, by size, zone and market. Where nothing is set, it has any number. */
export class Stock {
  #limits: (StockPlace & { left: number })[] = [];

  /** Takes the place of an earlier limit for the same. */
  set(place: StockPlace, left: number): void {
    const isSame = (it: StockPlace) => it.size === place.size && it.zone === place.zone && it.market === place.market;
    this.#limits = [...this.#limits.filter((it) => !isSame(it)), { ...place, left }];
  }

  /** Takes one machine from the first of these zones that has any. A region with no zones gives none. */
  take(size: string, zones: string[], market: StockPlace['market']): boolean {
    const limitsIn = (zone?: string) =>
      this.#limits.filter(
        (it) => same(it.size ?? size, size) && (it.zone ?? zone) === zone && (it.market ?? market) === market,
      );
    const limits = (zones.length > 0 ? zones.map(limitsIn) : [limitsIn()]).find((all) =>
      all.every(({ left }) => left > 0),
    );
    for (const limit of limits ?? []) limit.left--;
    return limits !== undefined;
  }
}
