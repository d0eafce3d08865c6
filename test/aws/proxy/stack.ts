import type { Clients } from '../clients.ts';
import { Chronicle, type Identity } from './chronicle.ts';
import { deleteResources, findPinned, type Resources } from './stack-resources.ts';

export interface StackFacts extends Identity {
  outputs: object[];
  resources: Resources;
  ids: Map<string, string>;
}

/** The stack of a cluster's network, whose resources moto has made. */
export class Stack extends Chronicle<StackFacts> {
  readonly #clients: Clients;
  #standing: string[] = [];
  #emptied = false;

  constructor(clients: Clients, facts: StackFacts, failure?: { type: string; reason: string }) {
    super(facts);
    this.#clients = clients;
    this.become('CREATE_IN_PROGRESS', 'User Initiated');
    const names = Object.keys(facts.resources);
    const failed = names.findIndex((name) => facts.resources[name].Type === failure?.type);
    if (!failure || failed < 0) {
      this.steps = [() => this.#make(names), () => this.become('CREATE_COMPLETE')];
      return;
    }
    const started = names.slice(failed, failed + 3);
    this.steps = [
      () => {
        this.#make(names.slice(0, failed));
        for (const name of started) this.#tell(name, 'CREATE_IN_PROGRESS');
        for (const name of started)
          this.#tell(name, 'CREATE_FAILED', name === names[failed] ? failure.reason : 'Resource creation cancelled');
        this.become(
          'ROLLBACK_IN_PROGRESS',
          `The following resource(s) failed to create: [${started.join(', ')}]. Rollback requested by user.`,
        );
      },
      async () => {
        await this.#empty();
        this.become('ROLLBACK_COMPLETE');
      },
    ];
  }

  delete(): void {
    if (/^DELETE_(IN_PROGRESS|COMPLETE)$/.test(this.status)) return;
    this.become('DELETE_IN_PROGRESS', 'User Initiated');
    this.steps = [
      () => undefined,
      async () => {
        const pinned = this.#emptied ? undefined : await findPinned(this.#clients, this.facts.ids);
        if (pinned) {
          this.#tell(pinned[0], 'DELETE_FAILED', `The resource '${pinned[1]}' has dependencies and cannot be deleted.`);
          this.become('DELETE_FAILED', `The following resource(s) failed to delete: [${pinned[0]}].`);
        } else {
          await this.#empty();
          this.become('DELETE_COMPLETE');
        }
      },
    ];
  }

  describe(): object {
    return { ...super.describe(), Outputs: { member: this.status === 'CREATE_COMPLETE' ? this.facts.outputs : [] } };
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

  #tell(name: string, status: string, reason?: string): void {
    this.record({ name, type: this.facts.resources[name].Type }, status, reason);
  }
}
