import assert from 'node:assert/strict';
import { subscribe } from 'node:diagnostics_channel';
import { test } from 'node:test';
import type { Clock } from '../../packages/core/src/base/clock.ts';
import { azureRig } from '../contract/providers/faults/azure-rig.ts';
import { Owner } from '../contract/providers/faults/owner.ts';

/** A virtual clock would leap ahead while requests travel, and they would arrive in a burst that nobody sent. */
function holdDuringRequests(clock: Clock): void {
  let travelling = 0;
  async function hold(): Promise<void> {
    do await clock.sleep(0);
    while (travelling > 0);
  }
  subscribe('http.client.request.start', ({ request }: any) => {
    request.once('close', () => setImmediate(() => travelling--));
    if (travelling++ === 0) void hold();
  });
}

test("1,000 nodes go up, off and away within ARM's buckets, with no read for each", async (t) => {
  const rig = await azureRig(t);
  const { azure, clock } = rig;
  const theirs = await rig.leftovers();
  const owner = new Owner(t, rig);
  holdDuringRequests(clock);
  azure.faults.throttle(clock);
  azure.faults.pageSize = 400;

  async function run(line: string, action: string, state?: string): Promise<void> {
    const began = clock.now();
    azure.calls.length = 0;
    await owner.succeed(line);
    const reads = azure.calls.filter(({ method }) => method === 'GET');
    const throttled = azure.calls.filter(({ reply }) => reply?.status === 429).length;
    t.diagnostic(
      `${line}: ${reads.length} reads, ${throttled} throttled, ${Math.round((clock.now() - began) / 1000)} s on the clock`,
    );
    assert.equal(azure.count(action) - throttled, 1000);
    assert.ok(throttled < 50, `${throttled} calls were throttled`);
    assert.ok(reads.length < 500, `${reads.length} reads`);
    const targets = new Set(reads.map(({ path }) => path.toLowerCase()));
    assert.ok(targets.size < 50, `${targets.size} different things were read`);
    const states = (await rig.machines()).map((machine) => machine.state);
    assert.deepEqual(states, Array(state ? 1000 : 0).fill(state));
  }

  await run('up lab compute=1000', 'VirtualMachines_CreateOrUpdate', 'running');
  await run('power off lab', 'VirtualMachines_Deallocate', 'stopped');
  await run('destroy lab', 'VirtualMachines_Delete');
  assert.deepEqual(await rig.leftovers(), theirs);
});
