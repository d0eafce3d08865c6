import { join } from 'node:path';
import { startAws } from '../../fakes/aws/server.ts';
import type { Faults } from '../../fakes/aws/proxy/faults.ts';
import type { Lifetime } from '../../support/sandbox.ts';
import type { StackRig, StackTemplates } from './rig.ts';

export function awsTemplates(faults: Faults): StackTemplates {
  return {
    network: join(import.meta.dirname, '..', '..', 'fixtures', 'cloudformation', 'network.yaml'),
    machines: join(import.meta.dirname, '..', '..', 'fixtures', 'cloudformation', 'machines.yaml'),
    sizes: ['t3.small', 't3.large'],
    failNext: (reason) => faults.failStack('AWS::EC2::Instance', reason),
  };
}

export async function awsStackRig(lifetime: Lifetime): Promise<StackRig> {
  const aws = await startAws();
  lifetime.after(() => aws.stop());
  return {
    cloud: `provider: aws, region: ${aws.region}`,
    env: aws.env,
    ...awsTemplates(aws.faults),
    liveMachines: async () =>
      (await aws.instances()).map(({ InstanceType, State }) => ({
        size: InstanceType!,
        running: !State!.Name!.startsWith('stop'),
      })),
    hold: (held) => void (aws.faults.stacksHeld = held),
    leftovers: () => aws.leftovers(),
  };
}
