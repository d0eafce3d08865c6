import assert from 'node:assert/strict';
import { test } from 'node:test';
import { VirtualClock } from '../../base/virtual-clock.ts';
import { EmptyListingGuard } from './empty-listing.ts';

const machine: any = { id: 'm1', state: 'running' };

/** What the guard makes of one empty listing, after a call to remove the only machine. */
function listedAfterRemoval(accepted: string[]) {
  const listings = [[], [machine]];
  const guard = new EmptyListingGuard({
    cluster: { name: 'lab', account: 'a' },
    provider: { machines: async () => listings.shift(), identify: async () => 'a', traits: { lagMs: 10, pollMs: 1 } },
    store: { clusters: { update: async () => false } },
    clock: new VirtualClock(0),
    history: [],
    signal: new AbortController().signal,
  } as any);
  guard.beginWith([machine]);
  guard.hear({ type: 'intent', token: 't', call: { action: 'remove', ids: ['m1'] } });
  guard.hear({ type: 'outcome', token: 't', accepted, rejected: 1 - accepted.length, unknown: 0 });
  return guard.list();
}

test('an empty listing is believed at once only if the cloud accepted the removal', async () => {
  assert.deepEqual(await listedAfterRemoval(['m1']), []);
  assert.deepEqual(await listedAfterRemoval([]), [machine]);
});
