import type * as engine from './engine.ts';

export type { Proposal } from './apply/start.ts';
export type { Command, Flag, Input, Result, TerminalProgram, Usage } from './commands/command.ts';
export { changeFlags } from './commands/entries/words.ts';
export { flagSynopsis, helpOn } from './commands/help.ts';
export { type Grammar, type Limits, limitsOf, parseCommand, synopsis, wordsBeforeRest } from './commands/parse.ts';
export { joinWords, splitWords } from './commands/split-words.ts';
export { commands, commandsFor, commonFlags, helpFlag } from './commands/table.ts';
export { locate, type Locations } from './config/locations.ts';
export { withHome } from './config/tilde.ts';
export { type DemoOptions, makeDemoHome, removeDemoHome } from './demo/home.ts';
export type { Amendment } from './model/amendment.ts';
export type { Cluster } from './model/cluster.ts';
export { type AccessRule, type Config, formatProblem, type Permission, whyUnusable } from './model/config.ts';
export { millisecondsOf } from './base/duration.ts';
export { inheritable } from './base/environment.ts';
export { type ErrorKind, type Fault, messageOf, MusterError, toFault } from './base/errors.ts';
export { Grants, type Member } from './model/grants.ts';
export type { Task } from './model/journal.ts';
export { formatEnd, formatTerm, formatTimeLeft, hasEnded, warningKey } from './model/lease.ts';
export { longestExtension, longestLease } from './model/lease-limit.ts';
export { type Estimate, sumOf } from './model/money.ts';
export { formatNodes, mostNodes } from './model/names.ts';
export type { Node, NodeState, NodeVolume } from './model/node.ts';
export { canResume, type Operation, type OperationState } from './model/operation.ts';
export { hasWork, type Plan } from './model/plan.ts';
export { isPolicyActor, type Lease } from './model/policy.ts';
export type { ClusterState, ClusterView } from './model/view.ts';
export { formatAge, formatDuration, formatMoment, plural, printable, shortId, timeOfDay } from './base/wording.ts';
export type { Notice } from './policy/order.ts';
export { attempt, type Check } from './report/check.ts';
export { clusterFields, nodeFields, poolTable, volumeFields } from './report/cluster.ts';
export { columns, fields, paragraph, spaced, span } from './report/layout.ts';
export { leaseSpan } from './report/lease.ts';
export { describeEntry, describeStackEvent, describeTask, logReport, operationJson } from './report/operation.ts';
export { amendmentJson, describeAmendment, describeProposal, proposalJson } from './report/plan.ts';
export { policyFields } from './report/policies.ts';
export { type Line, type Report, textOf, type Tone } from './report/report.ts';
export { describeRate, formatHourly, isWhollyUnknown } from './report/money.ts';
export { nameToType } from './report/name-to-type.ts';
export { stateTones, volumeTones } from './report/states.ts';
export { describeOrder, faultsOf, tickJson, tickLog, troublesOf } from './report/tick.ts';
export type { Session } from './session.ts';
export type { Shelf } from './store/shelf.ts';
export type { Tick } from './tick/tick.ts';
export type { CloudSummary, ClusterSummary, FleetEvent } from './watch/events.ts';
export type { OperationEvent } from './watch/operations.ts';
export type { HubTunnels, Tunnel } from './watch/tunnels.ts';

export type Engine = typeof engine;

export function loadEngine(): Promise<Engine> {
  return import('./engine.ts');
}
