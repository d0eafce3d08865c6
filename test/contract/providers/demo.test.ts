import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { after } from 'node:test';
import { systemClock } from '../../../packages/core/src/base/clock.ts';
import { DemoState } from '../../../packages/core/src/providers/demo/state.ts';
import { definitionOf } from '../../../packages/core/src/providers/registry.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { filesystemsSuite } from './filesystems.ts';
import { providerSuite } from './suite.ts';

const folder = scratchFolder();
after(() => rmSync(folder, { recursive: true }));

async function anAccount() {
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
    filesystems: async () => {
      const all = await new DemoState('test', { home, clock: systemClock }).filesystems.getMany();
      return all.map(({ id, zones }) => ({ id, mountTargets: zones.length }));
    },
    unknownId: 'sim-000000000000',
    capCapacity: (capacity: number) => (faults = { capacity }),
    loseLaunchReplies: () => (faults = { lose_replies: true }),
    failListings: () => (faults = { fail: 'listing' }),
    heal: () => (faults = {}),
  };
}

providerSuite('demo', anAccount);
filesystemsSuite('demo', anAccount);
