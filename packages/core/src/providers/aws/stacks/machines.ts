import { paginateListStackResources } from '@aws-sdk/client-cloudformation';
import type { Deployment, StackMachine } from '../../../model/inventory.ts';
import { stackType } from '../cloudformation/events.ts';
import type { CfnStack } from '../cloudformation/lookup.ts';
import { findMachines } from '../machines.ts';
import { collect } from '../pages.ts';
import type { AwsSession } from '../session.ts';
import { whileUnchanged } from './cache.ts';

export interface StackInstance {
  id: string;
  /** `Parent/Child` in a nested stack. */
  resource: string;
}

/** The instances among stacks' resources. */
export class StackInstances {
  readonly #session: AwsSession;
  readonly of = whileUnchanged((stack) => this.#read(stack.id, ''));

  constructor(session: AwsSession) {
    this.#session = session;
  }

  async machines(
    deployments: readonly Deployment[],
    lastSeen: (id: string) => CfnStack | undefined,
  ): Promise<StackMachine[]> {
    const lists = deployments.map(async ({ id, clusterId, clusterName }) => {
      const stack = lastSeen(id);
      const members = await (stack ? this.of(stack) : this.#read(id, ''));
      return members.map((member) => ({ ...member, clusterId, clusterName }));
    });
    const members = new Map((await Promise.all(lists)).flat().map((member) => [member.id, member]));
    const machines = await findMachines(this.#session, [...members.keys()]);
    return machines.flatMap((machine) => {
      const { id, state, reason, type, zone, privateIp, publicIp, createdAt, windows } = machine;
      const member = members.get(id);
      return member
        ? [{ ...member, state, reason, type, zone, privateIp, publicIp, createdAt, ...(windows && { windows }) }]
        : [];
    });
  }

  async #read(StackName: string, prefix: string): Promise<StackInstance[]> {
    const resources = await collect(
      paginateListStackResources({ client: this.#session.cloudFormation }, { StackName }),
      (page) => page.StackResourceSummaries,
    );
    const members: StackInstance[] = [];
    for (const { PhysicalResourceId: id, LogicalResourceId = '', ResourceType, ResourceStatus } of resources) {
      if (!id || ResourceStatus === 'DELETE_COMPLETE') continue;
      const resource = prefix + LogicalResourceId;
      if (ResourceType === 'AWS::EC2::Instance') members.push({ id, resource });
      else if (ResourceType === stackType && id.startsWith('arn:'))
        members.push(...(await this.#read(id, `${resource}/`)));
    }
    return members;
  }
}
