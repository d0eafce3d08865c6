import { after } from 'node:test';
import { opennebula } from '../../../packages/core/src/providers/opennebula/definition.ts';
import { startOpenNebula } from '../../fakes/opennebula/server.ts';
import { hastyClock } from './fixtures.ts';
import { providerSuite } from './suite.ts';

const one = await startOpenNebula();
const { faults } = one;
after(() => one.stop());
Object.assign(process.env, one.env);
const cloud = { name: 'test', provider: 'opennebula', settings: { ...one.settings, scheduling_timeout: 10_000 } };

providerSuite('opennebula', async () => {
  one.reset();
  return {
    cloud,
    open: (clock = hastyClock) => opennebula.open(cloud, { home: '', clock }),
    leftovers: one.leftovers,
    unknownId: '99999',
    // Any number of CPUs can be asked for, so the only size that it lacks is one that is misspelled.
    lacking: { size: '4x', image: 'plan9' },
    capCapacity: (machines) => faults.capCapacity(machines),
    loseLaunchReplies: () => faults.lose('one.vm.allocate'),
    failNetwork: (reason) => (one.world.networkFailure = reason),
    failListings: () => faults.refuse('*', { code: 'INTERNAL' }),
    heal: () => faults.clear(),
  };
});
