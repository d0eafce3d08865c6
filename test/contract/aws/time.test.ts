import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { test, type TestContext } from 'node:test';
import { dayMs } from '../../../packages/core/src/base/clock.ts';
import { openAws } from '../../../packages/core/src/providers/aws/provider.ts';
import { hastyClock } from '../providers/fixtures.ts';
import { environmentFor } from '../../fakes/aws/environment.ts';

/** An STS whose clock stands at `time`, and which refuses a signature from more than 15 minutes away, as AWS does. */
async function providerAt(t: TestContext, time: number, date: string | null = new Date(time).toUTCString()) {
  const server = createServer((request, response) => {
    const signedAt = String(request.headers['x-amz-date']).replace(/(....)(..)(..T..)(..)/, '$1-$2-$3:$4:');
    response.sendDate = false;
    if (date) response.setHeader('date', date);
    if (Math.abs(Date.parse(signedAt) - time) < 900_000) response.end('<GetCallerIdentityResponse/>');
    else
      response.writeHead(403).end('<ErrorResponse><Error><Code>SignatureDoesNotMatch</Code></Error></ErrorResponse>');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  Object.assign(process.env, environmentFor(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
  return openAws({ name: 'test', provider: 'aws', settings: { region: 'eu-west-1' } }, { home: '', clock: hastyClock });
}

test("tells AWS's time though it refuses this machine's signatures as out of date", async (t) => {
  const time = Math.floor(Date.now() / 1000) * 1000 - 30 * dayMs;
  assert.equal(await (await providerAt(t, time)).now(), time);
});

test('names the clock if AWS refuses the signature and tells no time', async (t) => {
  const provider = await providerAt(t, Date.now() - dayMs, null);
  await assert.rejects(provider.now(), { kind: 'auth', message: /read the cloud's time.*this machine's clock/ });
});

test("never answers with this machine's time", async (t) => {
  for (const date of [null, 'soon', 'Fri, 09 Oct 2026 05:36:12'])
    await assert.rejects((await providerAt(t, Date.now(), date)).now(), { message: /no readable Date header/ });
});
