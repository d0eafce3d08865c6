import { createHash } from 'node:crypto';
import * as z from 'zod';

const personSchema = z.object({
  user: z.string(),
  name: z.string().optional(),
  /** Where they are. Null on the Home tab. */
  channel: z.string().nullable(),
});
export type Person = z.infer<typeof personSchema>;

/** A change that someone has asked for. It is in the store, so that its buttons outlast a restart and work once. */
export const requestSchema = z.object({
  id: z.string(),
  at: z.number(),
  asker: personSchema,
  /** For the log. */
  line: z.string(),
  /** Plans it afresh. An earlier release stored only the line. */
  call: z
    .object({ name: z.string(), args: z.array(z.string()), flags: z.record(z.string(), z.array(z.string())) })
    .optional(),
  plans: z.array(z.string()),
  resume: z.boolean(),
  limits: z.object({ timeoutMs: z.number().optional(), maxConcurrentRequests: z.int().optional() }),
  state: z.enum(['offered', 'awaiting approval', 'closed']),
  /** The public message that asks for approval. */
  notice: z.object({ channel: z.string(), ts: z.string() }).optional(),
});
export type Request = z.infer<typeof requestSchema>;

export const requestLifeMs = 86_400_000;

export function requestIdOf(key: string): string {
  return `r${createHash('sha256').update(key).digest('hex').slice(0, 24)}`;
}

/** How a journal names someone: by the id, which is for good, with the handle for people to read. */
export function actorOf({ user, name }: Person): string {
  const handle = name?.replace(/[^\p{L}\p{N}._-]/gu, '').slice(0, 40);
  return handle ? `${handle} (slack:${user})` : `slack:${user}`;
}

export function slackUserOf(actor: string): string | undefined {
  return /slack:(\w+)\)?$/.exec(actor)?.[1];
}
