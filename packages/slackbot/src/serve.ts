import { once } from 'node:events';
import { type Engine, formatProblem, messageOf, MusterError, type Session, whyUnusable } from '@muster/core';
import { App, type BlockButtonAction, type Logger, LogLevel } from '@slack/bolt';
import type { Bot } from './bot.ts';
import { answering, type Asker, cancelAction, confirmAction, confirmPlan, runCommand } from './requests.ts';

export interface SlackOptions {
  engine: Engine;
  session: Session;
  env: NodeJS.ProcessEnv;
  /** As typed. Without one, the bot uses Socket Mode. */
  port: string | undefined;
  host: string | undefined;
  log: (line: string) => void;
}

/** Runs the bot until SIGINT or SIGTERM. Operations that it started go on. */
export async function serveSlack({ engine, session, env, port, host, log }: SlackOptions): Promise<void> {
  const config = session.config();
  const unusable = whyUnusable(config);
  if (unusable !== null) throw new MusterError('config', unusable);
  config.problems.map(formatProblem).forEach(log);
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65_536)) {
    throw new MusterError('usage', `--port ${port} is not a port. Write a number up to 65535.`);
  }
  const secret = (name: string): string => {
    const value = env[name]?.trim();
    if (!value) throw new MusterError('config', `${name} is not set. Copy it from the app's settings in Slack.`);
    return value;
  };

  const app = new App({
    token: secret('SLACK_BOT_TOKEN'),
    ...(port === undefined
      ? { socketMode: true, appToken: secret('SLACK_APP_TOKEN') }
      : { signingSecret: secret('SLACK_SIGNING_SECRET') }),
    clientOptions: { slackApiUrl: env.SLACK_API_URL, retryConfig: { retries: 3 }, timeout: 15_000 },
    deferInitialization: true,
    logger: loggerFor(log),
    logLevel: LogLevel.WARN,
  });
  listen(app, { engine, session, client: app.client, log });
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  try {
    await app.init();
    await (port === undefined ? app.start() : app.start({ port: Number(port), host }));
  } catch (error) {
    throw new MusterError(
      'unavailable',
      `The bot could not start: ${messageOf(error)}. Check its tokens, and its port if it has one.`,
    );
  }
  log(port === undefined ? 'Connected to Slack.' : `Listening on port ${port}, at /slack/events.`);
  await stopped;
  await app.stop();
}

function listen(app: App, bot: Bot): void {
  app.command('/muster', async ({ command, ack, respond }) => {
    await ack();
    const asker: Asker = {
      user: command.user_id,
      channel: command.channel_id,
      answer: (message) => respond({ ...message, response_type: 'ephemeral' }),
    };
    await answering(bot, asker, () => runCommand(bot, asker, command.text));
  });
  app.action<BlockButtonAction>(confirmAction, async ({ body, action, ack, respond }) => {
    await ack();
    const asker: Asker = {
      user: body.user.id,
      channel: body.channel?.id ?? body.user.id,
      answer: (message) => respond({ ...message, replace_original: true }),
    };
    await answering(bot, asker, () => confirmPlan(bot, asker, action.value ?? ''));
  });
  app.action<BlockButtonAction>(cancelAction, async ({ ack, respond }) => {
    await ack();
    await respond({ text: 'Nothing was changed.', replace_original: true });
  });
}

/** Warnings and errors only, by their messages: the objects behind them can hold tokens. */
function loggerFor(log: (line: string) => void): Logger {
  const write = (...parts: unknown[]): void => log(parts.map(messageOf).join(' '));
  const skip = (): void => undefined;
  return {
    debug: skip,
    info: skip,
    warn: write,
    error: write,
    setLevel: skip,
    setName: skip,
    getLevel: () => LogLevel.WARN,
  };
}
