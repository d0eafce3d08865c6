import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { openAws } from '../../../packages/core/src/providers/aws/provider.ts';
import { environmentFor } from '../../fakes/aws/environment.ts';
import { eventually } from '../../support/sandbox.ts';
import { hastyClock } from '../providers/fixtures.ts';

test('--max-concurrent-requests caps the calls in flight, over all services together', async (t) => {
  const open: (() => void)[] = [];
  const server = createServer((request, response) => {
    // The headers go at once, since a call is in flight until its body has come.
    request.resume();
    response.writeHead(400).flushHeaders();
    open.push(() => response.end('<Error><Code>AccessDenied</Code></Error>'));
  }).listen(0, '127.0.0.1');
  t.after(() => server.close().closeAllConnections());
  await once(server, 'listening');
  Object.assign(process.env, environmentFor(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));

  for (const maxConcurrentRequests of [1, 2, undefined]) {
    const cloud = { name: 'test', provider: 'aws', settings: { region: 'eu-west-1' } };
    const aws = openAws(cloud, { home: '', clock: hastyClock, maxConcurrentRequests });
    const calls = Promise.allSettled([1, 2].flatMap(() => [aws.identify(), aws.machines(), aws.networks()]));
    for (let left = 6; left > 0; left--) {
      const expected = Math.min(left, maxConcurrentRequests ?? Infinity);
      await eventually(() => assert.ok(open.length >= expected));
      // Gives a call beyond the cap the chance to arrive.
      await setTimeout(20);
      assert.equal(open.length, expected);
      open.shift()!();
    }
    await calls;
  }
});
