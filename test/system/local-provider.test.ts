import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach } from 'node:test';
import { local } from '../../packages/core/src/providers/local/definition.ts';
import { hastyClock } from '../contract/providers/fixtures.ts';
import { imagingSuite } from '../contract/providers/imaging.ts';
import { providerSuite } from '../contract/providers/suite.ts';
import { aComputer } from '../fakes/local/computer.ts';

const cleanUps: (() => unknown)[] = [];
afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

async function anAccount() {
  const { cloud, folder, leftovers } = await aComputer({ after: (cleanUp) => cleanUps.push(cleanUp) });
  return { cloud, folder, leftovers, open: (clock = hastyClock) => local.open(cloud, { home: '', clock }) };
}

providerSuite('local', async () => ({
  ...(await anAccount()),
  unknownId: 'vm-000000000000',
  lacking: { size: 'c5.large', image: 'plan-9' },
}));

imagingSuite('local', async () => {
  const account = await anAccount();
  return {
    ...account,
    readImage: async ({ key }) => ({ qcow2: readFileSync(join(account.folder, 'images', `${key}.qcow2`)) }),
    async addForeignImage(name) {
      writeFileSync(join(account.folder, `${name}.qcow2`), '');
      return `${name}.qcow2`;
    },
  };
});
