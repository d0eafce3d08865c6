import { describeStackEvent, describeTask, formatDuration, type Operation, textOf } from '@muster/core';
import { bufferTime, concatMap, filter, lastValueFrom } from 'rxjs';
import type { Bot } from './bot.ts';
import { escape } from './markup.ts';

// Slack allows about one message a second in a channel.
const gatherMs = 2000;

function headline({ id, command, state, tasks, startedAt, endedAt }: Operation, user: string): string {
  const outcome = endedAt === null ? state : `${state} after ${formatDuration(endedAt - startedAt)}`;
  return [
    `<@${user}> ran \`${escape(command)}\`: *${outcome}* (operation ${id})`,
    ...tasks.map((task) => escape(describeTask(task))),
  ].join('\n');
}

/** Gives an operation one message, edited in place, with its stack events and its result as replies. */
export async function reportInThread(
  { engine, session, client }: Bot,
  id: string,
  channel: string,
  user: string,
): Promise<void> {
  let parent: { channel: string; ts: string } | undefined;
  const reply = (text: string): Promise<unknown> =>
    client.chat.postMessage({ channel, thread_ts: parent?.ts, text: escape(text).slice(0, 3900) });
  const updates = engine.followOperation(session, id).pipe(
    bufferTime(gatherMs),
    filter((events) => events.length > 0),
    concatMap(async (events) => {
      const operation = events.at(-1)?.operation;
      if (!operation) return;
      const text = headline(operation, user);
      if (parent) await client.chat.update({ ...parent, text });
      else parent = { channel, ts: (await client.chat.postMessage({ channel, text })).ts ?? '' };

      const stack = events.flatMap(({ entries }) =>
        entries.flatMap((entry) => (entry.type === 'stack' ? [textOf(describeStackEvent(entry.event))] : [])),
      );
      if (stack.length > 0) await reply(stack.join('\n'));
      if (operation.message !== null) await reply(operation.message);
    }),
  );
  await lastValueFrom(updates, { defaultValue: undefined });
}
