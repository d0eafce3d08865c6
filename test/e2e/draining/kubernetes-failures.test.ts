import assert from 'node:assert/strict';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { VirtualClock } from '../../../packages/core/src/base/virtual-clock.ts';
import { KubernetesApi } from '../../../packages/core/src/schedulers/kubernetes-api.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { around } from './surroundings.ts';

// What a real API server cannot be made to do on demand.

type Answer = (response: ServerResponse) => unknown;

const json = (code: number, body: object): Answer => {
  return (response) => response.writeHead(code, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
};
const page = (name: string, next?: string) =>
  json(200, { metadata: { continue: next }, items: [{ metadata: { name, uid: name } }] });
const reset: Answer = (response) => response.destroy();

/** A server that gives these answers in turn. */
async function serving(t: TestContext, answers: Answer[], signal = new AbortController().signal) {
  const tokens: unknown[] = [];
  const folder = scratchFolder();
  const server = createServer((request, response) => {
    tokens.push(request.headers.authorization);
    writeFileSync(join(folder, 'token'), 'dummy-renewed');
    answers.shift()!(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  });
  const kubeconfig = join(folder, 'config');
  writeFileSync(join(folder, 'token'), 'dummy-first');
  writeFileSync(
    kubeconfig,
    `current-context: a
contexts: [{name: a, context: {cluster: a, user: a}}]
clusters: [{name: a, cluster: {server: "http://127.0.0.1:${(server.address() as AddressInfo).port}/", insecure-skip-tls-verify: true}}]
users: [{name: a, user: {tokenFile: token}}]`,
  );
  const surroundings = around([], {}, { clock: new VirtualClock(0), signal });
  const api = new KubernetesApi({ kind: 'kubernetes', kubeconfig }, surroundings);
  return { tokens, names: async () => (await api.nodes()).map(({ metadata }) => metadata.name) };
}

test('a busy server and a dropped connection are tried again, and a refused token is read anew', async (t) => {
  const { names, tokens } = await serving(t, [json(429, {}), json(401, {}), page('a', 'more'), reset, page('b')]);
  assert.deepEqual(await names(), ['a', 'b']);
  assert.deepEqual(tokens.slice(0, 3), ['Bearer dummy-first', 'Bearer dummy-first', 'Bearer dummy-renewed']);
});

test('a listing that fails, comes in part or is no listing is an error', async (t) => {
  const failing = json(503, { message: 'etcd is down.' });
  const web: Answer = (response) => response.writeHead(200, { 'Content-Type': 'text/html' }).end('<p>Log in');
  const cases: [Answer[], string, RegExp][] = [
    [[failing, failing, failing], 'unavailable', /refused to list nodes \(503: etcd is down\)\.$/],
    [[page('a', 'more'), json(410, { message: 'too old' })], 'invalid', /refused to list nodes \(410: too old\)\.$/],
    [[reset, reset, reset], 'unavailable', /did not answer \(socket hang up\)\.$/],
    [[web], 'unavailable', /did not answer with a list of nodes\.$/],
    [[json(200, { metadata: {}, items: [{}] })], 'unavailable', /did not answer with a list of nodes\.$/],
  ];
  for (const [answers, kind, message] of cases) {
    await assert.rejects((await serving(t, answers)).names(), { kind, message });
    assert.deepEqual(answers, []);
  }
});

test('the signal ends a call that hangs', async (t) => {
  const stop = new AbortController();
  const { names } = await serving(t, [() => stop.abort(new Error('stopped'))], stop.signal);
  await assert.rejects(names(), { message: 'stopped' });
});
