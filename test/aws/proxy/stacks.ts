import { parse } from 'yaml';
import { clientsFor } from '../clients.ts';
import type { Faults } from './faults.ts';
import { completeResources, physicalIds } from './stack-resources.ts';
import { Stack } from './stack.ts';
import { errorReply, parseXml, xmlReply, type Call, type Forward, type Reply } from './wire.ts';

/** Has moto make and delete a stack's resources, and answers for the stack itself. */
export class Stacks {
  readonly #motoUrl: string;
  readonly #forward: Forward;
  readonly #faults: Faults;
  readonly #stacks: Stack[] = [];

  constructor(motoUrl: string, forward: Forward, faults: Faults) {
    this.#motoUrl = motoUrl;
    this.#forward = forward;
    this.#faults = faults;
  }

  answer(call: Call): Promise<Reply> | Reply | undefined {
    if (call.action === 'CreateStack') return this.#create(call);
    if (call.action === 'DescribeStacks') return this.#describe(call);
    if (call.action === 'DescribeStackEvents') {
      const stack = this.#find(call);
      return stack ? this.#page(call, 'StackEvents', stack.events.toReversed()) : noSuchStack(call);
    }
    if (call.action !== 'DeleteStack') return undefined;
    if (call.params.DeletionMode === 'FORCE_DELETE_STACK') this.#find(call)?.abandon();
    else this.#find(call)?.delete();
    return xmlReply({ DeleteStackResponse: {} });
  }

  #live({ region }: Call): Stack[] {
    return this.#stacks.filter(({ facts, status }) => facts.region === region && status !== 'DELETE_COMPLETE');
  }

  #find(call: Call): Stack | undefined {
    const { StackName } = call.params;
    return (
      this.#stacks.find(({ facts }) => facts.id === StackName) ??
      this.#live(call).find(({ facts }) => facts.name === StackName)
    );
  }

  async #create(call: Call): Promise<Reply> {
    const { StackName: name, TemplateBody } = call.params;
    if (!/^[a-z][-a-z0-9]{0,127}$/i.test(name))
      return errorReply(call, 'ValidationError', `${name} is not a valid stack name.`);
    if (this.#find(call)) return errorReply(call, 'AlreadyExistsException', `Stack [${name}] already exists`);
    const reply = await this.#forward(call);
    if (reply.status !== 200) return reply;

    const id = parseXml(reply).CreateStackResponse.CreateStackResult.StackId;
    const clients = clientsFor(this.#motoUrl, call.region);
    const [{ Tags = [], Outputs: outputs = [] }] = (await clients.cloudformation.describeStacks({ StackName: id }))
      .Stacks!;
    const resources = parse(TemplateBody).Resources;
    const ids = await physicalIds(clients, id);
    await completeResources(clients, resources, ids);
    const tags = Tags.filter(({ Key }) => !Key?.startsWith('aws:'));
    this.#stacks.push(
      new Stack(
        clients,
        { id, name, region: call.region, tags, outputs, resources, ids },
        this.#faults.takeStackFailure(),
      ),
    );
    return reply;
  }

  async #describe(call: Call): Promise<Reply> {
    const asked = () =>
      call.params.StackName === undefined
        ? this.#live(call)
        : [this.#find(call)].filter((stack) => stack !== undefined);
    if (!this.#faults.stacksHeld) for (const stack of asked()) await stack.step();
    if (call.params.StackName !== undefined && asked().length === 0) return noSuchStack(call);
    return this.#page(
      call,
      'Stacks',
      asked().map((stack) => stack.describe()),
    );
  }

  /** The token counts what is left, so that events that arrive meanwhile do not shift the pages. */
  #page({ action, params }: Call, list: string, items: object[]): Reply {
    const rest = items.slice(-Number(params.NextToken ?? items.length));
    const member = rest.slice(0, Math.min(100, this.#faults.pageSize));
    const NextToken = rest.length > member.length ? String(rest.length - member.length) : undefined;
    return xmlReply({ [`${action}Response`]: { [`${action}Result`]: { [list]: { member }, NextToken } } });
  }
}

function noSuchStack(call: Call): Reply {
  return errorReply(call, 'ValidationError', `Stack with id ${call.params.StackName} does not exist`);
}
