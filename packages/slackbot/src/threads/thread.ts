import * as z from 'zod';

/** An operation's place in Slack, and how much of it has been told there. */
export const threadSchema = z.object({
  channel: z.string(),
  /** Whose direct message it is, if it is one. */
  user: z.string().optional(),
  /** The parent message. Null until it has been posted. */
  ts: z.string().nullable(),
  /** A digest of what the parent shows. */
  shown: z.string(),
  /** When the run that the rest is about started. A resumed operation begins these afresh, in the same thread. */
  run: z.number(),
  stackEvents: z.int(),
  failures: z.int(),
  milestones: z.array(z.string()),
  replies: z.int(),
  repliedAt: z.number(),
  concluded: z.boolean(),
});
export type Thread = z.infer<typeof threadSchema>;

export function nothingPosted(run: number): Omit<Thread, 'channel' | 'user' | 'ts' | 'shown'> {
  return { run, stackEvents: 0, failures: 0, milestones: [], replies: 0, repliedAt: run, concluded: false };
}
