import * as z from 'zod';
import { type Cluster, nodeRefSchema } from './cluster.ts';
import { stackEventSchema } from './inventory.ts';
import { marketSchema } from './placement.ts';

const ownSchema = z.object({
  name: z.string().optional(),
  ip: z.string().optional(),
  tags: z.record(z.string(), z.string()).optional(),
});

const batchSchema = z.object({
  token: z.string(),
  pool: z.string(),
  type: z.string(),
  numbers: z.array(z.int()),
  own: ownSchema.optional(),
  zone: z.string().optional(),
  market: marketSchema.optional(),
});

const callSchema = z.discriminatedUnion('action', [
  z.object({ action: z.enum(['prepare', 'tearDown', 'update', 'deploy', 'undeploy']) }),
  z.object({ action: z.literal('launch'), batch: batchSchema }),
  z.object({ action: z.enum(['on', 'off', 'reboot', 'remove', 'relabel', 'claim']), ids: z.array(z.string()) }),
  z.object({
    action: z.literal('volume'),
    verb: z.enum(['create', 'attach', 'detach', 'change', 'back up', 'restore', 'delete', 'connect', 'disconnect']),
    key: z.string(),
    name: z.string(),
  }),
  z.object({
    action: z.literal('image'),
    verb: z.enum(['import', 'capture', 'delete']),
    key: z.string(),
    name: z.string(),
  }),
  z.object({ action: z.literal('route'), cluster: z.string(), ranges: z.array(z.string()) }),
  z.object({ action: z.literal('resize'), ids: z.array(z.string()), type: z.string() }),
]);
export type Call = z.infer<typeof callSchema>;

const taskSchema = z.object({ name: z.string(), done: z.int(), failed: z.int(), total: z.int() });

/** The progress of one step. */
export type Task = z.infer<typeof taskSchema>;

const failureSchema = z.object({ nodes: z.array(nodeRefSchema), message: z.string() });
export type Failure = z.infer<typeof failureSchema>;

const endStateSchema = z.enum(['succeeded', 'partial', 'failed', 'cancelled', 'interrupted']);
export type EndState = z.infer<typeof endStateSchema>;

const entrySchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('opened'),
    format: z.int(),
    cluster: z.string(),
    command: z.string(),
    actor: z.string(),
    channel: z.string().optional(),
    /** Why a policy gave the command. */
    reason: z.string().optional(),
  }),
  /** Once for the first run, and once for each `resume`. */
  z.object({
    type: z.literal('started'),
    pid: z.int(),
    actor: z.string(),
    approver: z.string().optional(),
    /** The machine, if others use the store too. */
    host: z.string().optional(),
  }),
  /**
   * On disk before the call is sent. A launch's `token` is its idempotency token. `builder` names the builder that the
   * call is for, if that is not the operation's own cluster.
   */
  z.object({ type: z.literal('intent'), token: z.string(), call: callSchema, builder: z.string().optional() }),
  /** `accepted` holds machine ids; the other two are counts. */
  z.object({
    type: z.literal('outcome'),
    token: z.string(),
    accepted: z.array(z.string()),
    rejected: z.int(),
    unknown: z.int(),
  }),
  /** All that a launch made has shown in a listing, or it is too late for more to show. */
  z.object({ type: z.literal('settled'), token: z.string() }),
  /** Of a plan whose stages are ordered: this one, counted from 0, is not to be run again. */
  z.object({ type: z.literal('passed'), stage: z.int() }),
  /** How far an upload has got, in its provider's words. `of` is the disk's fingerprint. */
  z.object({ type: z.literal('checkpoint'), of: z.string(), state: z.string() }),
  z.object({ type: z.literal('stack'), event: stackEventSchema }),
  z.object({ type: z.literal('progress'), task: taskSchema }),
  z.object({ type: z.literal('failure'), failure: failureSchema }),
  /** `console` quotes known signs from a node's console, and is never shown in a chat. */
  z.object({ type: z.literal('warning'), message: z.string(), console: z.array(z.string()).optional() }),
  /** `audited` says that the audit log has this result too. */
  z.object({ type: z.literal('ended'), state: endStateSchema, message: z.string(), audited: z.boolean().optional() }),
]);
export type Entry = z.infer<typeof entrySchema>;

export const stampedEntrySchema = z.intersection(entrySchema, z.object({ at: z.number() }));

/** One line of a journal. */
export type StampedEntry = Entry & { at: number };

/** Leaves out the calls for any other cluster, so that none is settled or repeated in this one. */
export function entriesAbout({ name, builds }: Cluster, entries: readonly StampedEntry[]): StampedEntry[] {
  const isOwnJournal =
    builds === undefined || entries.some((entry) => entry.type === 'opened' && entry.cluster === name);
  return entries.filter(
    (entry) => entry.type !== 'intent' || (entry.builder === undefined ? isOwnJournal : entry.builder === name),
  );
}
