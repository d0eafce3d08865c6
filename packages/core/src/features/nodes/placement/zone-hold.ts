/**
 * Keeps a pool in one zone while several requests are under way. The pool can go elsewhere only while no node is being
 * asked for, has a machine that the cloud may yet drop, or has one for good.
 */
export class ZoneHold {
  zone: string | null;
  #isFixed: boolean;
  #asking = 0;
  readonly #granted = new Set<number>();
  readonly #waiting: (() => void)[] = [];

  constructor(zone: string | null, isFixed: boolean) {
    this.zone = zone;
    this.#isFixed = isFixed;
  }

  get state(): 'free' | 'asking' | 'granted' | 'fixed' {
    if (this.#isFixed) return 'fixed';
    return this.#granted.size > 0 ? 'granted' : this.#asking > 0 ? 'asking' : 'free';
  }

  /** Resolves once `state` may be another. */
  changed(): Promise<void> {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  beginAsking(zone: string | null): void {
    if (this.state === 'free') this.zone = zone;
    this.#asking++;
  }

  endAsking(): void {
    this.#asking--;
    this.#wake();
  }

  grant(numbers: readonly number[]): void {
    for (const number of numbers) this.#granted.add(number);
    this.#wake();
  }

  /** Of machines that the cloud dropped, once they have gone. */
  release(numbers: readonly number[]): void {
    for (const number of numbers) this.#granted.delete(number);
    this.#wake();
  }

  fix(): void {
    this.#isFixed = true;
    this.#wake();
  }

  /** Work that broke off may have left machines, and no other request must wait for it. */
  fixOnError(work: Promise<void>): Promise<void> {
    return work.catch((error: unknown) => {
      this.fix();
      throw error;
    });
  }

  #wake(): void {
    for (const resolve of this.#waiting.splice(0)) resolve();
  }
}
