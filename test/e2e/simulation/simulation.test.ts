import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { isThorough } from '../../contract/providers/faults/thorough.ts';
import { bundleSimulation } from './bundle.ts';
import { addCounts, type Counts, describeCounts } from './counts.ts';
import { describeFailure, Simulator } from './simulator.ts';

const [fewestRuns, mostRuns, batchSize] = [isThorough ? 300 : 100, 2000, 20];

const features = [
  ...['succeeded', 'partial', 'failed', 'cancelled', 'interrupted'].map((ending) => `ended ${ending}`),
  ...['scale', 'rm', 'add', 'set', 'rebuild', 'up --update', 'extend', 'adopt', 'forget'].map((name) => `ran ${name}`),
  ...['power on', 'power off', 'volume backup', 'stack deploy', 'stack destroy'].map((name) => `ran ${name}`),
  'ran from Slack',
  'ran in the second store',
  'changed its writer',
  'refused for another writer',
  'resumed',
  'applied a saved plan',
  'confirmed a plan later',
  'policy:lease ran power off',
  'policy:lease ran destroy',
  'policy:autoscale ran scale',
  ...['disk', 'shared data', 'volume', 'scratch volume', 'backup', 'resource'].map((what) => `${what} erased`),
  ...['allocated', 'disconnected', 'taken', 'erased'].map((deed) => `file system ${deed}`),
  'job ended',
  'pool spread',
  'pool moved',
  'launch dropped',
  'spot machine launched',
  'reserved machine launched',
  'volume taken',
  'backup taken',
  'namesake founded',
  'node failed from outside',
  'failed node erased that had run',
  'failed node erased that had never run',
  ...['shared data', 'a job', 'a failed node', 'a namesake', 'a stale plan'].map((cause) => `refused for ${cause}`),
  ...['the hourly budget', 'the monthly budget', 'a right in Slack', 'a limit in Slack'].map(
    (cause) => `refused for ${cause}`,
  ),
];

const simulator = new Simulator(await bundleSimulation('test'));
after(() => simulator.close());

test('all features together, with faults and crashes, break no promise and neither invariant', async (t) => {
  const counts: Counts = {};
  const unseen = () => features.filter((feature) => !counts[feature]);
  // Any change to the product shifts what each seed does, so it goes on until every feature has come up.
  for (let played = 0; played < fewestRuns || (played < mostRuns && unseen().length > 0); played += batchSize) {
    const findings = await simulator.play({ firstSeed: played + 1, runs: batchSize });
    for (const failure of findings.failures) assert.fail(describeFailure(failure));
    addCounts(counts, findings.counts);
  }
  t.diagnostic(describeCounts(counts));
  assert.deepEqual(unseen(), []);
});
