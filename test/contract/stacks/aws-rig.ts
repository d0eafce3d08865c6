import { join } from 'node:path';
import { startAws } from '../../fakes/aws/server.ts';
import type { Lifetime } from '../../support/sandbox.ts';
import type { StackRig } from './rig.ts';

export async function awsStackRig(lifetime: Lifetime): Promise<StackRig> {
  const aws = await startAws();
  lifetime.after(() => aws.stop());
  return {
    cloud: `provider: aws, region: ${aws.region}`,
    env: aws.env,
    network: join(import.meta.dirname, '..', '..', 'fixtures', 'cloudformation', 'network.yaml'),
    machines: join(import.meta.dirname, '..', '..', 'fixtures', 'cloudformation', 'machines.yaml'),
    sizes: ['t3.small', 't3.large'],
    liveMachines: async () =>
      (await aws.instances()).map(({ InstanceType, State }) => ({
        size: InstanceType!,
        running: !State!.Name!.startsWith('stop'),
      })),
    failNext: (reason) => aws.faults.failStack('AWS::EC2::Instance', reason),
    hold: (held) => void (aws.faults.stacksHeld = held),
    leftovers: () => aws.leftovers(),
  };
}
