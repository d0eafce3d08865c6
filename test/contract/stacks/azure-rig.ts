import { join } from 'node:path';
import { startAzure } from '../../fakes/azure/server.ts';
import type { Faults } from '../../fakes/aws/proxy/faults.ts';
import type { Lifetime } from '../../support/sandbox.ts';
import type { StackRig, StackTemplates } from './rig.ts';

export function azureTemplates(faults: Faults): StackTemplates {
  return {
    network: join(import.meta.dirname, '..', '..', 'fixtures', 'arm', 'network.json'),
    machines: join(import.meta.dirname, '..', '..', 'fixtures', 'arm', 'machines.json'),
    sizes: ['Standard_B2s', 'Standard_D2s_v5'],
    failNext: (reason) => faults.failStack('Microsoft.Compute/virtualMachines', reason),
  };
}

export async function azureStackRig(lifetime: Lifetime): Promise<StackRig> {
  const azure = await startAzure();
  lifetime.after(() => azure.stop());
  const keys = Object.entries(azure.settings).map(([key, value]) => `${key}: "${value}"`);
  return {
    cloud: ['provider: azure', ...keys].join(', '),
    env: azure.env,
    ...azureTemplates(azure.faults),
    liveMachines: async () =>
      azure.machines().map(({ properties, power }) => ({
        size: properties.hardwareProfile.vmSize,
        running: !/^(stop|deallocat)/.test(power),
      })),
    hold: (held) => void (azure.faults.stacksHeld = held),
    leftovers: () => azure.leftovers(),
  };
}
