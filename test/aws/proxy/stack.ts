import { randomUUID } from 'node:crypto';
import type { Clients } from '../clients.ts';
import { deleteResources, findPinned, type Resources } from './stack-resources.ts';

export interface StackFacts {
  id: string;
  name: string;
  region: string;
  tags: object[];
  outputs: object[];
  resources: Resources;
  ids: Map<string, string>;
}

/** A stack's life as CloudFormation tells it. It takes a step whenever it is asked about, so no test waits for time. */
export class Stack {
  readonly facts: StackFacts;
  /** Oldest first. */
  readonly events: object[] = [];
  status = '';
  readonly #clients: Clients;
  readonly #created = new Date().toISOString();
  #reason: string | undefined;
  #standing: string[] = [];
  #emptied = false;
  #steps: (() => void | Promise<void>)[];

  constructor(clients: Clients, facts: StackFacts, failure?: { type: string; reason: string }) {
    this.#clients = clients;
    this.facts = facts;
    this.#become('CREATE_IN_PROGRESS', 'User Initiated');
    const names = Object.keys(facts.resources);
    const failed = names.findIndex((name) => facts.resources[name].Type === failure?.type);
    if (!failure || failed < 0) {
      this.#steps = [() => this.#make(names), () => this.#become('CREATE_COMPLETE')];
      return;
    }
    const started = names.slice(failed, failed + 3);
    this.#steps = [
      () => {
        this.#make(names.slice(0, failed));
        for (const name of started) this.#tell(name, 'CREATE_IN_PROGRESS');
        for (const name of started)
          this.#tell(name, 'CREATE_FAILED', name === names[failed] ? failure.reason : 'Resource creation cancelled');
        this.#become(
          'ROLLBACK_IN_PROGRESS',
          `The following resource(s) failed to create: [${started.join(', ')}]. Rollback requested by user.`,
        );
      },
      async () => {
        await this.#empty();
        this.#become('ROLLBACK_COMPLETE');
      },
    ];
  }

  async step(): Promise<void> {
    await this.#steps.shift()?.();
  }

  delete(): void {
    if (/^DELETE_(IN_PROGRESS|COMPLETE)$/.test(this.status)) return;
    this.#become('DELETE_IN_PROGRESS', 'User Initiated');
    this.#steps = [
      () => undefined,
      async () => {
        const pinned = this.#emptied ? undefined : await findPinned(this.#clients, this.facts.ids);
        if (pinned) {
          this.#tell(pinned[0], 'DELETE_FAILED', `The resource '${pinned[1]}' has dependencies and cannot be deleted.`);
          this.#become('DELETE_FAILED', `The following resource(s) failed to delete: [${pinned[0]}].`);
        } else {
          await this.#empty();
          this.#become('DELETE_COMPLETE');
        }
      },
    ];
  }

  /** Ends the stack and keeps its resources, as a forced deletion can. */
  abandon(): void {
    this.#steps = [];
    this.#become('DELETE_COMPLETE');
  }

  describe(): object {
    const { id, name, tags, outputs } = this.facts;
    return {
      StackId: id,
      StackName: name,
      StackStatus: this.status,
      StackStatusReason: this.#reason,
      CreationTime: this.#created,
      Tags: { member: tags },
      Outputs: { member: this.status === 'CREATE_COMPLETE' ? outputs : [] },
    };
  }

  #make(names: string[]): void {
    for (const name of names) for (const status of ['CREATE_IN_PROGRESS', 'CREATE_COMPLETE']) this.#tell(name, status);
    this.#standing = names;
  }

  async #empty(): Promise<void> {
    if (!this.#emptied) await deleteResources(this.#clients, this.facts.id, this.facts.ids);
    this.#emptied = true;
    for (const name of this.#standing.splice(0).toReversed()) {
      for (const status of ['DELETE_IN_PROGRESS', 'DELETE_COMPLETE']) this.#tell(name, status);
    }
  }

  #become(status: string, reason?: string): void {
    this.status = status;
    this.#reason = reason;
    this.#tell(this.facts.name, status, reason);
  }

  #tell(resource: string, status: string, reason?: string): void {
    this.events.push({
      EventId: randomUUID(),
      StackId: this.facts.id,
      StackName: this.facts.name,
      LogicalResourceId: resource,
      ResourceType: this.facts.resources[resource]?.Type ?? 'AWS::CloudFormation::Stack',
      ResourceStatus: status,
      ResourceStatusReason: reason,
      Timestamp: new Date().toISOString(),
    });
  }
}
