import { askPrices, fetchClaimed } from '../../../packages/core/src/engine/cost/prices/fetch.ts';

/** Asks for prices as a command does, and does the fetcher's work in this process. */
export async function freshen(session, cloud, goods, timeUp = new AbortController().signal) {
  let fetching = Promise.resolve();
  const launchPricer = (_, slots) => (fetching = fetchClaimed(session, cloud, slots, timeUp));
  await askPrices({ ...session, launchPricer }, cloud, goods);
  await fetching;
}
