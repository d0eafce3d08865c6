import { median } from '../measure.ts';

export async function secondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** The median time of each piece of work. They take turns, so that a busy moment harms all alike. */
export async function mediansOf(rounds: number, works: (() => unknown)[]): Promise<number[]> {
  const times = works.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, work] of works.entries()) times[index].push(await secondsOf(work));
  return times.map(median);
}
