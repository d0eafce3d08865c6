import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { after } from 'node:test';
import { systemClock } from '../../../packages/core/src/base/clock.ts';
import { definitionOf } from '../../../packages/core/src/providers/registry.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { providerSuite } from './suite.ts';

const folder = scratchFolder();
after(() => rmSync(folder, { recursive: true }));

providerSuite('demo', async () => {
  const home = mkdtempSync(join(folder, 'home-'));
  const cloud = { name: 'test', provider: 'demo', settings: { speed: 100 } };
  let faults = {};
  return {
    cloud,
    // The simulated cloud has no clock but the one that it is given.
    open: () =>
      definitionOf('demo').open({ ...cloud, settings: { ...cloud.settings, ...faults } }, { home, clock: systemClock }),
    leftovers: async () =>
      readdirSync(home, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.json')),
    unknownId: 'sim-000000000000',
    capCapacity: (capacity) => (faults = { capacity }),
    loseLaunchReplies: () => (faults = { lose_replies: true }),
    failListings: () => (faults = { fail: 'listing' }),
    heal: () => (faults = {}),
  };
});
