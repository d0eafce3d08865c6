import type * as engine from './app/api.ts';
import type * as dispatcher from './cloud/http/dispatcher.ts';

export type { Attempt } from './engine/auditor.ts';
export { ownActor } from './model/actor.ts';
export type { Proposal } from './engine/start.ts';
export type {
  RegisteredCommand as Command,
  Flag,
  Input,
  Result,
  TerminalProgram,
  Usage,
} from './engine/commands/command.ts';
export { changeFlags } from './engine/commands/flags.ts';
export { flagSynopsis, helpOn } from './engine/commands/help.ts';
export {
  type Grammar,
  type Limits,
  limitsOf,
  parseCommand,
  synopsis,
  wordsBeforeRest,
} from './engine/commands/parse.ts';
export {
  callOf,
  type CommandCall,
  type CommandRequest,
  formatCall,
  formatRequest,
  resolveCall,
} from './engine/commands/request.ts';
export { joinWords, splitWords } from './engine/commands/split-words.ts';
export { commands, commandsFor, commonFlags, helpFlag } from './app/commands.ts';
export { locate, type Locations } from './config/locations.ts';
export { withHome } from './base/tilde.ts';
export { type DemoOptions, makeDemoHome, removeDemoHome } from './app/demo/home.ts';
export type { RecordChange } from './model/record-change.ts';
export type { Cluster } from './model/cluster.ts';
export { type AccessRule, type Config, formatProblem, type Permission, whyUnusable } from './model/config.ts';
export { millisecondsOf } from './base/duration.ts';
export { printableOutput } from './base/lines.ts';
export { exponential, poll, retry } from './base/retry.ts';
export { TokenBucket } from './base/bucket.ts';
export { type Clock, systemClock } from './base/clock.ts';
export { inheritable } from './base/environment.ts';
export { type ErrorKind, type Fault, messageOf, MusterError, toFault } from './base/errors.ts';
export { Grants, type Member } from './model/grants.ts';
export type { Activity } from './model/activity.ts';
export { fullnessOf, type NodeMetrics, type NodeReading } from './model/metrics.ts';
export { nearlyFull, type NodeProblem, nodeProblems } from './model/node-problems.ts';
export type { Job, NodeService, Workload } from './model/workload.ts';
export type { Task } from './model/journal.ts';
export { formatEnd, formatTerm, formatTimeLeft, hasEnded, warningKey } from './model/lease.ts';
export { longestExtension, longestLease } from './model/lease-limit.ts';
export { type Estimate, sumOf } from './model/money.ts';
export { formatNodes, mostNodes } from './model/names.ts';
export type { FilesystemView } from './model/filesystem-view.ts';
export { describePublicAddress, type Node, type NodeState, type NodeVolume } from './model/node.ts';
export { canResume, describeActor, type Operation, type OperationState } from './model/operation.ts';
export { hasWork, originOf, type Plan } from './model/plan.ts';
export { isPolicyActor, type Lease, type Notice } from './model/policy.ts';
export type { ClusterState, ClusterView } from './model/view.ts';
export {
  formatAge,
  formatDuration,
  formatMoment,
  plural,
  printable,
  replaceMoments,
  shortId,
  timeOfDay,
} from './base/wording.ts';

export { attempt, type Check } from './engine/report/check.ts';
export { clusterFields, nodeFields, poolTable, volumeFields } from './engine/report/cluster.ts';
export { filesystemFields } from './engine/report/filesystems.ts';
export { columns, fields, literal, paragraph, spaced, span, table } from './engine/report/layout.ts';
export { leaseSpan } from './engine/report/lease.ts';
export {
  describeEntry,
  describeStackEvent,
  describeTask,
  logReport,
  operationJson,
} from './engine/report/operation.ts';
export { recordChangeJson, describeRecordChange, describeProposal, proposalJson } from './engine/report/plan.ts';
export { policyFields } from './engine/report/policies.ts';
export { type Line, type Report, type Span, textOf, type Tone } from './engine/report/report.ts';
export { describeRate, formatHourly, isWhollyUnknown } from './engine/report/money.ts';
export { nameToType } from './engine/report/name-to-type.ts';
export { stateTones, volumeTones } from './engine/report/states.ts';
export type { Session } from './engine/session.ts';
export type { Snapshot } from './store/snapshot.ts';
export type { Collection } from './store/collection.ts';
export type { CloudSummary, ClusterSummary, FleetEvent } from './engine/watch/events.ts';
export type { OperationEvent } from './engine/watch/operations.ts';

export type Engine = typeof engine;

export function loadEngine(): Promise<Engine> {
  return import('./app/api.ts');
}

/** The way through proxies. It brings undici, which most commands do without. */
export function loadDispatcher(): Promise<typeof dispatcher> {
  return import('./cloud/http/dispatcher.ts');
}
