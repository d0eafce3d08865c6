import * as z from 'zod';
import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { Volume } from '../../../model/volume.ts';
import { tidy } from '../errors.ts';
import { type OpenStackSession, volumeMicroversions } from '../session.ts';
import { timeSchema } from './listing.ts';

const messagesSchema = z.object({
  messages: z.array(
    z.object({ resource_uuid: z.string().nullish(), user_message: z.string(), created_at: timeSchema }),
  ),
});

/** For work that Cinder accepted and did not do. It tells why, if at all, in a list of messages. `action` follows "did not". */
export async function failureTo(
  session: OpenStackSession,
  action: string,
  { id, name, reason }: Pick<Volume, 'id' | 'name' | 'reason'>,
): Promise<MusterError> {
  const call = { service: 'volume', method: 'GET', path: '/messages', query: { resource_uuid: id } } as const;
  const hasMessages = (await session.volumeMicroversion()) >= volumeMicroversions.messages;
  const reply = hasMessages ? await session.json(call, messagesSchema).catch(() => undefined) : undefined;
  const [latest] = (reply?.messages ?? [])
    .filter(({ resource_uuid }) => resource_uuid === id)
    .toSorted((a, b) => b.created_at - a.created_at);
  const sentences = [
    `OpenStack did not ${action} ${name} (${id}).`,
    reason,
    latest ? `Its latest message: ${tidy(latest.user_message)}.` : "The cloud's operators can see why.",
  ];
  return new MusterError('invalid', printable(sentences.filter(Boolean).join(' ')));
}
