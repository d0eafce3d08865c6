const [readsToEnd, msToEnd] = [2, 200];

/** Work that goes on after its reply. A step ends after a few reads or a short real time, so any clock sees it end. */
export class Agenda {
  #steps: { dueRead: number; dueAt: number; run(): void }[] = [];
  #reads = 0;
  /** When the step that is running was due, so that a chain of steps catches up after a long silence. */
  #since: number | undefined;

  later(run: () => void): void {
    this.#steps.push({ dueRead: this.#reads + readsToEnd, dueAt: (this.#since ?? Date.now()) + msToEnd, run });
  }

  advance(isRead = false): void {
    if (isRead) this.#reads++;
    while (this.#run(({ dueRead, dueAt }) => dueRead <= this.#reads || dueAt <= Date.now()));
  }

  /** Runs all that is waiting, and what follows from it. The limit is for a deployment that is held. */
  finish(): void {
    for (let rounds = 0; rounds < 100 && this.#run(() => true); rounds++);
  }

  #run(isDue: (step: { dueRead: number; dueAt: number }) => boolean): boolean {
    const due = new Set(this.#steps.filter(isDue));
    this.#steps = this.#steps.filter((step) => !due.has(step));
    for (const step of due) {
      this.#since = Math.min(step.dueAt, Date.now());
      step.run();
    }
    this.#since = undefined;
    return due.size > 0;
  }
}
