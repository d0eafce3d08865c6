import {
  describeProposal,
  type Fault,
  hasWork,
  type Operation,
  operationJson,
  paragraph,
  type Limits,
  type Proposal,
  proposalJson,
  spaced,
  toFault,
} from '@muster/core';
import { seekConsent } from './consent.ts';
import { combineExitCodes, exitCodeOfError, exitCodeOfState, exitCodes } from './exit-codes.ts';
import type { Opened, Shell } from './shell.ts';
import { followStarted, stopOnInterrupt } from './started.ts';

export interface ChangeOptions {
  switches: ReadonlySet<string>;
  limits: Limits;
  /** Another way to show the plans and ask. */
  consent?: typeof seekConsent;
}

interface Ending {
  code: number;
  operations?: Operation[];
  error?: Fault | undefined;
}

/** Shows plans, asks, starts them and follows them. Returns the exit code. */
export async function change(
  shell: Shell,
  opened: Opened,
  proposals: Proposal[],
  options: ChangeOptions,
): Promise<number> {
  const { output } = shell;
  const due = proposals.filter(({ plan }) => hasWork(plan));
  for (const { plan } of proposals.filter((proposal) => !due.includes(proposal))) {
    output.result([
      ...paragraph(`${plan.result} Nothing to change.`),
      ...plan.notes.flatMap((note) => paragraph(note, 'faint')),
    ]);
  }
  const {
    code,
    operations = [],
    error,
  }: Ending = due.length > 0 ? await decide(shell, opened, due, options) : { code: exitCodes.done };
  output.value({ plans: proposals.map(proposalJson), operations: operations.map(operationJson), error });
  return code;
}

async function decide(shell: Shell, opened: Opened, proposals: Proposal[], options: ChangeOptions): Promise<Ending> {
  const { output } = shell;
  const { switches, consent = seekConsent } = options;
  const destroyed = proposals.find(({ plan }) => plan.destroys)?.plan.cluster.name;
  const plans = spaced(...proposals.map(describeProposal));
  const name = proposals.find(({ plan }) => plan.nameToType)?.plan.nameToType;
  const question = name ? { name } : destroyed ? `Destroy ${destroyed}?` : 'Go ahead?';
  const error = await consent(output, plans, question, switches);
  if (error) return { code: exitCodeOfError(error.kind), error };

  if (switches.has('plan')) {
    for (const proposal of proposals) {
      const { plan, resume } = proposal;
      await opened.engine.savePlan(opened.session, proposal);
      output.result([
        [],
        ...paragraph(`Nothing was changed. To go ahead: muster ${resume ? 'resume' : 'apply'} ${plan.id}`),
      ]);
    }
    return { code: exitCodes.done };
  }
  return start(shell, opened, proposals, options);
}

async function start(
  shell: Shell,
  opened: Opened,
  proposals: Proposal[],
  { switches, limits }: ChangeOptions,
): Promise<Ending> {
  const { output } = shell;
  const { engine, session } = opened;
  const started = stopOnInterrupt(shell, opened);
  const refusals: Fault[] = [];
  for (const proposal of proposals) {
    if (started.interrupted.aborted) break;
    try {
      await engine.startOperation(session, proposal, limits);
      await started.add(proposal.plan.id);
    } catch (error) {
      refusals.push(toFault(error));
      output.note(toFault(error).message, 'bad');
    }
  }

  const operations = await followStarted(shell, opened, started, switches.has('detach'));
  const codes = [
    ...operations.map(({ state }) => exitCodeOfState(state)),
    ...refusals.map(({ kind }) => exitCodeOfError(kind)),
  ];
  const cutShort =
    started.interrupted.aborted &&
    (started.ids.length < proposals.length || operations.some(({ state }) => state === 'running'));
  return { code: cutShort ? exitCodes.interrupted : combineExitCodes(codes), operations, error: refusals[0] };
}
