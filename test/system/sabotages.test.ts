import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { bundleSimulation } from '../e2e/simulation/bundle.ts';
import { sabotages } from '../e2e/simulation/sabotages.ts';
import { Simulator } from '../e2e/simulation/simulator.ts';

const mostRuns = 2000;

const simulator = new Simulator(await bundleSimulation('sabotages', sabotages));
after(() => simulator.close());

for (const [sabotage, { caught, plain = false }] of Object.entries(sabotages)) {
  test(`${sabotage} is caught, and its seed repeats the failure`, async () => {
    const { failures } = await simulator.play({ firstSeed: 1, runs: mostRuns, plain, sabotage, until: caught.source });
    const failure = failures.at(-1);
    assert.match(failure?.cause ?? 'Nothing failed.', caught);
    assert.deepEqual((await simulator.play({ firstSeed: failure!.seed, runs: 1, sabotage })).failures, [failure]);
  });
}
