import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { eventually, type Lifetime, type Sandbox } from '../support/sandbox.ts';

const signingSecret = 'test-signing-secret';

async function listen(server: ReturnType<typeof createServer>): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as any).port;
}

/** A Slack on loopback, with the real bot connected to it over HTTP. */
export async function startSlack(test: Lifetime, sandbox: Sandbox) {
  const messages: any[] = [];
  const answers = new Map<string, any[]>();
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const params = Object.fromEntries(new URLSearchParams(body));
    let reply = {};
    if (request.url === '/api/auth.test') reply = { user_id: 'UBOT', bot_id: 'BBOT', team_id: 'T1' };
    if (request.url === '/api/chat.postMessage')
      reply = messages[messages.push({ ...params, ts: `1.${messages.length}` }) - 1];
    if (request.url === '/api/chat.update')
      Object.assign(
        messages.find(({ ts }) => ts === params.ts),
        params,
      );
    answers.get(request.url!)?.push(JSON.parse(body));
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ ok: true, ...reply }));
  });
  const url = `http://127.0.0.1:${await listen(server)}`;
  test.after(() => server.close().closeAllConnections());

  const probe = createServer();
  const port = await listen(probe);
  probe.close();
  const bot = sandbox.start(`slack --port ${port} --host 127.0.0.1`, {
    SLACK_BOT_TOKEN: 'xoxb-test',
    SLACK_SIGNING_SECRET: signingSecret,
    SLACK_API_URL: `${url}/api/`,
  });
  await eventually(() => bot.output.stderr.match(/Listening/)!.length);

  async function deliver(form: (responseUrl: string) => Record<string, string>, secret = signingSecret) {
    const path = `/respond/${randomUUID()}`;
    answers.set(path, []);
    const body = new URLSearchParams(form(url + path)).toString();
    const time = String(Math.floor(Date.now() / 1000));
    const signature = `v0=${createHmac('sha256', secret).update(`v0:${time}:${body}`).digest('hex')}`;
    const headers = {
      'content-type': 'application/x-www-form-urlencoded',
      'x-slack-request-timestamp': time,
      'x-slack-signature': signature,
    };
    const { status } = await fetch(`http://127.0.0.1:${port}/slack/events`, { method: 'POST', body, headers });
    return { status, answer: () => eventually(() => JSON.stringify(answers.get(path)![0]).toString()) };
  }
  return {
    messages,
    bot,
    command: (user: string, text: string, secret?: string) =>
      deliver(
        (response_url) => ({
          command: '/muster',
          text,
          user_id: user,
          channel_id: 'C0LAB',
          team_id: 'T1',
          response_url,
        }),
        secret,
      ),
    click: (user: string, action_id: string, value: string) =>
      deliver((response_url) => ({
        payload: JSON.stringify({
          type: 'block_actions',
          user: { id: user },
          team: { id: 'T1' },
          channel: { id: 'C0LAB' },
          response_url,
          actions: [{ type: 'button', action_id, value }],
        }),
      })),
  };
}
