import { randomUUID } from 'node:crypto';

export const stackType = 'AWS::CloudFormation::Stack';

let lastMoment = 0;

/** No two are the same, as a stack here does in a millisecond what takes CloudFormation a minute. */
export function nextMoment(): string {
  lastMoment = Math.max(Date.now(), lastMoment + 1);
  return new Date(lastMoment).toISOString();
}

export interface Identity {
  id: string;
  name: string;
  region: string;
  tags: { Key?: string; Value?: string }[];
}

/** A stack's life as CloudFormation tells it. It takes a step whenever it is asked about, so no test waits for time. */
export abstract class Chronicle<Facts extends Identity = Identity> {
  readonly facts: Facts;
  /** Oldest first. */
  readonly events: object[] = [];
  status = '';
  protected reason: string | undefined;
  protected steps: (() => void | Promise<void>)[] = [];
  readonly #created = nextMoment();

  constructor(facts: Facts) {
    this.facts = facts;
  }

  abstract delete(): void;

  async step(): Promise<void> {
    await this.steps.shift()?.();
  }

  /** Ends the stack and keeps its resources, as a forced deletion can. */
  abandon(): void {
    this.steps = [];
    this.become('DELETE_COMPLETE');
  }

  describe(): object {
    return {
      StackId: this.facts.id,
      StackName: this.facts.name,
      StackStatus: this.status,
      StackStatusReason: this.reason,
      CreationTime: this.#created,
      Tags: { member: this.facts.tags },
    };
  }

  protected become(status: string, reason?: string): void {
    this.status = status;
    this.reason = reason;
    this.record({ name: this.facts.name, type: stackType, id: this.facts.id }, status, reason);
  }

  protected record(resource: { name: string; type: string; id?: string }, status: string, reason?: string): void {
    this.events.push({
      EventId: randomUUID(),
      StackId: this.facts.id,
      StackName: this.facts.name,
      LogicalResourceId: resource.name,
      PhysicalResourceId: resource.id ?? '',
      ResourceType: resource.type,
      ResourceStatus: status,
      ResourceStatusReason: reason,
      Timestamp: nextMoment(),
    });
  }
}
