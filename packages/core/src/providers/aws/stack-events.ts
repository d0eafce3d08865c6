import { paginateDescribeStackEvents, type StackEvent as DescribedEvent } from '@aws-sdk/client-cloudformation';
import type { StackEvent } from '../../model/inventory.ts';
import { printable } from '../../model/wording.ts';
import type { Session } from './session.ts';

export const stackType = 'AWS::CloudFormation::Stack';

/** Turns CloudFormation's newest-first pages into an oldest-first stream that gives each event once. */
export class StackEventReader {
  readonly #session: Session;
  readonly #stackId: string;
  readonly #seen = new Set<string | undefined>();

  constructor(session: Session, stackId: string) {
    this.#session = session;
    this.#stackId = stackId;
  }

  /** The events since the last read, but none from before the stack's latest creation or deletion began. */
  async read(abortSignal?: AbortSignal): Promise<StackEvent[]> {
    const fresh: DescribedEvent[] = [];
    for await (const event of this.#newestFirst(abortSignal)) {
      if (this.#seen.has(event.EventId)) break;
      fresh.push(event);
      if (event.ResourceType === stackType && event.ResourceStatusReason === 'User Initiated') break;
    }
    for (const { EventId } of fresh) this.#seen.add(EventId);
    return fresh.toReversed().map(toStackEvent);
  }

  async *#newestFirst(abortSignal: AbortSignal | undefined): AsyncIterable<DescribedEvent> {
    const pages = paginateDescribeStackEvents(
      { client: this.#session.cloudFormation },
      { StackName: this.#stackId },
      { abortSignal },
    );
    for await (const page of pages) yield* page.StackEvents ?? [];
  }
}

function toStackEvent(event: DescribedEvent): StackEvent {
  const status = event.ResourceStatus ?? '';
  return {
    at: event.Timestamp?.getTime() ?? 0,
    resource: event.LogicalResourceId ?? '',
    type: event.ResourceType ?? '',
    status,
    phase: phaseOf(status),
    reason: event.ResourceStatusReason ? printable(event.ResourceStatusReason) : null,
  };
}

function phaseOf(status: string): StackEvent['phase'] {
  if (/FAILED|ROLLBACK/.test(status)) return 'failed';
  return status.endsWith('_IN_PROGRESS') ? 'working' : 'done';
}

/** One failure cancels the resources beside it, and those are reported as failures too, sometimes before it. */
export function firstCause(events: readonly StackEvent[]): string | undefined {
  const failures = events.filter(
    ({ phase, reason }) => phase === 'failed' && reason && !/^Resource \w+ cancelled/i.test(reason),
  );
  const cause = failures.find(({ type }) => type !== stackType) ?? failures[0];
  if (!cause) return undefined;
  const reason = cause.reason?.replace(/Encoded authorization failure message: [\w.-]+ ?/, '').replace(/\.$/, '');
  return cause.type === stackType ? reason : `${cause.resource} (${cause.type}): ${reason}`;
}
