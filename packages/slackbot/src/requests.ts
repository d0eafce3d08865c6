import {
  type Command,
  commandsFor,
  describeProposal,
  type Grammar,
  helpFlag,
  helpOn,
  messageOf,
  MusterError,
  paragraph,
  parseCommand,
  type Permission,
  type Proposal,
  type Session,
  splitWords,
  timeoutOf,
  toFault,
} from '@muster/core';
import { Grants } from './access.ts';
import type { Bot } from './bot.ts';
import { escape, type Message, preformatted } from './markup.ts';
import { reportInThread } from './thread.ts';

export interface Asker {
  user: string;
  channel: string;
  /** Answers so that only the asker sees it. */
  answer: (message: Message) => Promise<unknown>;
}

const grammar: Grammar<Command> = {
  program: '/muster',
  commands: commandsFor(({ name }) => /^(ls|show|scale|power)\b/.test(name)),
  flags: [helpFlag],
};

export const confirmAction = 'confirm';
export const cancelAction = 'cancel';

/** The asker's view of the core: clusters that they have no right to do not exist in it. */
function sessionOf(
  { session }: Bot,
  user: string,
  permission: Permission,
): { session: Session; require: (cluster: string) => void } {
  const grants = new Grants(session.config().slack.access, user);
  const refusal = (what: string): MusterError =>
    new MusterError(
      'refused',
      `You are not allowed to ${permission} ${what}. An admin can grant that in slack.access.`,
    );
  if (!grants.allowsAnywhere(permission)) throw refusal('any cluster');
  return {
    session: {
      ...session,
      actor: `slack:${user}`,
      sees: (cluster) => grants.allows('view', cluster) || grants.allows(permission, cluster),
    },
    require(cluster) {
      if (!grants.allows(permission, cluster)) throw refusal(cluster);
    },
  };
}

export async function answering(bot: Bot, asker: Asker, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    const { kind, message } = toFault(error);
    if (kind === 'refused' || kind === 'internal') bot.log(`${asker.user}: ${message}`);
    await asker.answer({ text: escape(message) });
  }
}

export async function runCommand(bot: Bot, asker: Asker, text: string): Promise<unknown> {
  const invocation = parseCommand(grammar, splitWords(text));
  if (invocation.kind !== 'run')
    return asker.answer({
      text: 'Help',
      blocks: preformatted(helpOn(grammar, invocation.kind === 'help' ? invocation.topic : '')),
    });
  const { command, input } = invocation;
  const { session, require } = sessionOf(bot, asker.user, command.permission ?? 'destroy');
  const timeoutMs = timeoutOf(input);
  const result = await (await command.load())(session, input);
  if (result.kind === 'report') {
    const { lines, warnings } = result.report;
    return asker.answer({
      text: escape(text),
      blocks: preformatted([...lines, ...warnings.flatMap((warning) => paragraph(warning))]),
    });
  }
  const proposals = result.kind === 'proposals' ? result.proposals : [];
  for (const { plan } of proposals) require(plan.cluster.name);
  for (const proposal of proposals) {
    const { plan } = proposal;
    if (plan.stages.length === 0) await asker.answer({ text: escape(`${plan.result} Nothing to change.`) });
    else if (input.switches.has('yes') && !input.switches.has('plan'))
      await start(bot, session, asker, proposal, timeoutMs);
    else await offer(bot, asker, proposal);
  }
  return undefined;
}

function offer({ engine, session }: Bot, asker: Asker, proposal: Proposal): Promise<unknown> {
  const { plan } = proposal;
  engine.savePlan(session, plan);
  return asker.answer({
    text: escape(`Plan: ${plan.command}`),
    blocks: [
      ...preformatted(describeProposal(proposal)),
      {
        type: 'actions',
        elements: [
          {
            type: 'button',
            action_id: confirmAction,
            value: plan.id,
            style: 'primary',
            text: { type: 'plain_text', text: 'Confirm' },
          },
          { type: 'button', action_id: cancelAction, value: plan.id, text: { type: 'plain_text', text: 'Cancel' } },
        ],
      },
    ],
  });
}

/** Access is checked again, for whoever clicked. */
export async function confirmPlan(bot: Bot, asker: Asker, id: string): Promise<void> {
  const plan = bot.session.store.plans.get(id);
  const permission = grammar.commands.find(({ name }) => plan?.command.startsWith(`${name} `))?.permission;
  if (!plan || !permission) throw new MusterError('stale', 'That plan is no longer open. Give the command again.');
  const { session, require } = sessionOf(bot, asker.user, permission);
  require(plan.cluster.name);
  await start(bot, session, asker, { plan, resume: false }, undefined);
}

async function start(
  bot: Bot,
  session: Session,
  asker: Asker,
  proposal: Proposal,
  timeoutMs: number | undefined,
): Promise<void> {
  const { id, command } = proposal.plan;
  await bot.engine.startOperation(session, proposal, timeoutMs);
  reportInThread(bot, id, asker.channel, asker.user).catch(async (error: unknown) => {
    bot.log(`Operation ${id} goes on without its thread: ${messageOf(error)}`);
    await asker
      .answer({
        text: escape(
          `Operation ${id} goes on, but I cannot post about it here (${messageOf(error)}). Invite me to the channel.`,
        ),
      })
      .catch(() => undefined);
  });
  await asker.answer({ text: `Started \`${escape(command)}\` as operation ${id}.` });
}
