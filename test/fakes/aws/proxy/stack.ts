import { isDeepStrictEqual } from 'node:util';
import type { Clients } from '../clients.ts';
import { Chronicle, type Identity } from './chronicle.ts';
import type { Faults } from './faults.ts';
import { deleteResources, findPinned, type Resources } from './stack-resources.ts';
import { bringAbout, resolved, takeAway, touchedBy } from './stack-update.ts';
import { bindParameters, readTemplate } from './template.ts';
import { pairsIn, Refused } from './user-stacks.ts';
import type { Call } from './wire.ts';

export interface StackFacts extends Identity {
  body: string;
  outputs: object[];
  resources: Resources;
  ids: Map<string, string>;
  parameters: Record<string, string>;
}

/** The value of each of a template's parameters: as given, as it was if the call asks for that, or else its default. */
export function parametersIn(call: Call, body: string, before: Record<string, string> = {}): Record<string, string> {
  const given = pairsIn(call, 'Parameters', 'ParameterKey', 'ParameterValue');
  for (const [key, keeps] of Object.entries(pairsIn(call, 'Parameters', 'ParameterKey', 'UsePreviousValue'))) {
    if (keeps !== 'true') continue;
    if (!(key in before)) throw new Error(`Cannot specify usePreviousValue as true for ${key}, which is new.`);
    given[key] = before[key];
  }
  return bindParameters(readTemplate(body), given);
}

const metadataOf = (resources: Resources, parameters: Record<string, string>) =>
  Object.values<any>(resources).map(({ Metadata }) => resolved(Metadata, new Map(Object.entries(parameters))));

/** The stack of a cluster's network, whose resources moto has made. */
export class Stack extends Chronicle<StackFacts> {
  readonly #clients: Clients;
  #standing: string[] = [];
  #emptied = false;
  readonly #tokens = new Set<string>();
  /** The subnets and security groups that updates made, of which moto's stack knows nothing. */
  readonly #added: string[] = [];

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

  update(call: Call, faults: Faults): object {
    const { TemplateBody, UsePreviousTemplate, ClientRequestToken } = call.params;
    const body = UsePreviousTemplate === 'true' ? this.facts.body : TemplateBody;
    if (this.#tokens.has(ClientRequestToken)) throw new Refused('TokenAlreadyExistsException', 'The token is in use.');
    if (!/^(CREATE|UPDATE|UPDATE_ROLLBACK)_COMPLETE$/.test(this.status))
      throw new Error(`Stack:${this.facts.id} is in ${this.status} state and can not be updated.`);
    const { Resources: resources, Outputs } = JSON.parse(body);
    const { ids } = this.facts;
    const touched = touchedBy(this.facts.resources, resources);
    const parameters = parametersIn(call, body, this.facts.parameters);
    // A template's own metadata counts for nothing, and nor does a parameter that no resource refers to.
    const isSame = isDeepStrictEqual(metadataOf(resources, parameters), metadataOf(resources, this.facts.parameters));
    if (touched.length === 0 && isSame && isDeepStrictEqual(Outputs, JSON.parse(this.facts.body).Outputs))
      throw new Error('No updates are to be performed.');
    if (ClientRequestToken) this.#tokens.add(ClientRequestToken);
    this.become('UPDATE_IN_PROGRESS', 'User Initiated');
    for (const name of touched) {
      const failure = faults.takeStackFailure(resources[name].Type);
      if (!failure) continue;
      this.record({ name, type: failure.type }, 'CREATE_FAILED', failure.reason);
      this.steps = ['IN_PROGRESS', 'COMPLETE'].map((phase) => () => this.become(`UPDATE_ROLLBACK_${phase}`));
      return { StackId: this.facts.id };
    }
    const carryOut = async () => {
      for (const name of touched) {
        const { Type: type, Properties } = resources[name];
        const id = await bringAbout(this.#clients, type, resolved(Properties, ids), ids.get(name));
        if (id) ids.set(name, id);
        if (id && /^(subnet|sg)-/.test(id)) this.#added.push(id);
        this.record({ name, type }, name in this.facts.resources ? 'UPDATE_COMPLETE' : 'CREATE_COMPLETE');
      }
      for (const [name, resource] of Object.entries(this.facts.resources).toReversed()) {
        if (name in resources) continue;
        await takeAway(this.#clients, resource, ids, ids.get(name));
        ids.delete(name);
        this.#standing = this.#standing.filter((other) => other !== name);
        this.record({ name, type: resource.Type }, 'DELETE_COMPLETE');
      }
      const outputs = Object.entries<any>(Outputs).map(([OutputKey, { Value }]) => ({
        OutputKey,
        OutputValue: resolved(Value, ids),
      }));
      Object.assign(this.facts, { body, resources, outputs, parameters });
      this.become('UPDATE_COMPLETE_CLEANUP_IN_PROGRESS');
    };
    this.steps = [carryOut, () => this.become('UPDATE_COMPLETE')];
    return { StackId: this.facts.id };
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
    return {
      ...super.describe(),
      Parameters: {
        member: Object.entries(this.facts.parameters).map(([ParameterKey, ParameterValue]) => ({
          ParameterKey,
          ParameterValue,
        })),
      },
      Outputs: { member: /^(CREATE_COMPLETE|UPDATE_)/.test(this.status) ? this.facts.outputs : [] },
    };
  }

  #make(names: string[]): void {
    for (const name of names) for (const status of ['CREATE_IN_PROGRESS', 'CREATE_COMPLETE']) this.#tell(name, status);
    this.#standing = names;
  }

  async #empty(): Promise<void> {
    if (!this.#emptied) await deleteResources(this.#clients, this.facts.id, this.facts.ids, this.#added);
    this.#emptied = true;
    for (const name of this.#standing.splice(0).toReversed()) {
      for (const status of ['DELETE_IN_PROGRESS', 'DELETE_COMPLETE']) this.#tell(name, status);
    }
  }

  #tell(name: string, status: string, reason?: string): void {
    this.record({ name, type: this.facts.resources[name].Type }, status, reason);
  }
}
