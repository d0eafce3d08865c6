import { plural } from '../../base/wording.ts';
import type { StackEvent } from '../../model/inventory.ts';
import type { Call, StampedEntry, Task } from '../../model/journal.ts';
import { formatNodes, nameOf } from '../../model/names.ts';
import type { Operation } from '../../model/operation.ts';
import { paragraph, span, timeSpan } from './layout.ts';
import type { Line, Report, Tone } from './report.ts';
import { stateTones } from './states.ts';

export function operationJson(operation: Operation): object {
  const { id, cluster, command, actor, state, pid, openedAt, endedAt, message, tasks, failures, warnings } = operation;
  return {
    id,
    cluster,
    command,
    actor,
    reason: operation.reason,
    approver: operation.approver,
    state,
    pid,
    host: operation.host,
    startedBy: operation.startedBy,
    startedAt: new Date(openedAt).toISOString(),
    endedAt: endedAt === null ? null : new Date(endedAt).toISOString(),
    message,
    tasks,
    failures: failures.map((failure) => ({
      ...failure,
      nodes: failure.nodes.map(nameOf),
    })),
    warnings,
  };
}

export function describeTask({ name, done, failed, total }: Task): string {
  return `${name}: ${done}/${total}${failed > 0 ? `, ${failed} failed` : ''}`;
}

const phaseTones: Record<StackEvent['phase'], Tone> = { working: 'faint', done: 'good', failed: 'bad' };

export function describeStackEvent({ resource, status, phase, reason }: StackEvent): Line {
  return [
    span(`${resource} `),
    span(status, phaseTones[phase]),
    ...(reason && phase === 'failed' ? [span(` ${reason}`)] : []),
  ];
}

/** A journal's line for people. Empty for one that only the runner needs. */
export function describeEntry(entry: StampedEntry): Line[] {
  switch (entry.type) {
    case 'opened':
      return [
        ...paragraph(`${entry.actor}: ${entry.command}`, 'strong'),
        ...(entry.reason ? paragraph(entry.reason) : []),
      ];
    case 'started':
      return paragraph(
        `started by ${entry.actor}${entry.approver ? ` and approved by ${entry.approver}` : ''}, as process ${entry.pid}${entry.host ? ` on ${entry.host}` : ''}`,
        'faint',
      );
    case 'intent':
      return paragraph(`asking the cloud to ${describeCall(entry.call)}`, 'faint');
    case 'outcome':
      return entry.rejected + entry.unknown > 0
        ? paragraph(
            `${entry.accepted.length} accepted, ${entry.rejected} rejected, ${entry.unknown} unanswered`,
            'faint',
          )
        : [];
    case 'settled':
    case 'passed':
    case 'checkpoint':
      return [];
    case 'stack':
      return [describeStackEvent(entry.event)];
    case 'progress':
      return paragraph(describeTask(entry.task));
    case 'failure':
      return paragraph(`${formatNodes(entry.failure.nodes)}: ${entry.failure.message}`, 'bad');
    case 'warning':
      return paragraph([entry.message, ...(entry.console ?? [])].join('\n  '), 'busy');
    case 'ended':
      return [[span(entry.state, stateTones[entry.state])], ...paragraph(entry.message)];
  }
}

/** As `describeEntry`, with the time of day before each line. */
export function logLines(entries: readonly StampedEntry[]): Line[] {
  return entries.flatMap((entry) => {
    const time = [timeSpan(entry.at, 'faint'), span('  ', 'faint')];
    return describeEntry(entry).map((line) => [...time, ...line]);
  });
}

function describeCall(call: Call): string {
  switch (call.action) {
    case 'prepare':
      return 'create the network';
    case 'tearDown':
      return 'delete the network';
    case 'update':
      return 'update the network';
    case 'volume':
    case 'image':
      return `${call.verb} ${call.name}`;
    case 'claim':
      return `take over ${call.ids.join(', ')}`;
    case 'relabel':
      return `label ${call.ids.join(', ')}`;
    case 'resize':
      return `make ${call.ids.join(', ')} a ${call.type}`;
    case 'route':
      return `route ${call.ranges.join(', ') || 'nothing'} through the gateway of ${call.cluster}`;
    case 'deploy':
      return 'deploy the stack';
    case 'undeploy':
      return 'delete the stack';
    case 'launch': {
      const { pool, numbers, market, type, zone } = call.batch;
      const nodes = formatNodes(numbers.map((number) => ({ pool, number })));
      return `launch ${nodes} as ${market ? `${market} ` : ''}${type}${zone ? ` in ${zone}` : ''}`;
    }
    case 'on':
    case 'off':
      return `power ${call.action} ${plural(call.ids.length, 'machine')}`;
    case 'reboot':
    case 'remove':
      return `${call.action} ${plural(call.ids.length, 'machine')}`;
  }
}

/** `entries` are the last of the operation's journal, or all of it. */
export function logReport(operation: Operation, entries: readonly StampedEntry[]): Report {
  // A runner that was killed wrote no last line.
  const epilogue =
    operation.message !== null && entries.at(-1)?.type !== 'ended' ? paragraph(operation.message, 'bad') : [];
  const json = {
    operation: operationJson(operation),
    entries: entries.map((entry) => ({ ...entry, at: new Date(entry.at).toISOString() })),
  };
  return { json, lines: [...logLines(entries), ...epilogue], warnings: [], outcome: 'done' };
}
