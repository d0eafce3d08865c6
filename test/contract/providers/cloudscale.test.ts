import { randomUUID } from 'node:crypto';
import { after } from 'node:test';
import { cloudscale as definition } from '../../../packages/core/src/providers/cloudscale/definition.ts';
import { startCloudscale } from '../../fakes/cloudscale/server.ts';
import { hastyClock } from './fixtures.ts';
import { providerSuite } from './suite.ts';

const { cloud, env, faults, leftovers, reset, stop } = await startCloudscale();
after(stop);
Object.assign(process.env, env);

providerSuite('cloudscale', async () => {
  reset();
  return {
    cloud,
    open: (clock = hastyClock) => definition.open(cloud, { home: '', clock }),
    leftovers,
    unknownId: randomUUID(),
    lacking: { size: 'flex-999-9', image: 'custom:nothing' },
    capCapacity: (machines) => faults.capCapacity(machines),
    loseLaunchReplies: () => faults.lose('POST servers'),
    failListings: () => faults.refuse('*', { code: 'maintenance', status: 503 }),
    heal: () => faults.clear(),
  };
});
