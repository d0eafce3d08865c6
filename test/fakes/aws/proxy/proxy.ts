import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { images } from '../images.ts';
import { IamGate } from '../iam/gate.ts';
import { openLookups } from '../iam/lookups.ts';
import { Account } from './account.ts';
import { Amis } from './amis.ts';
import { Efs, EfsSwitches } from './efs.ts';
import { Endpoints } from './endpoints.ts';
import { Faults } from './faults.ts';
import { Instances } from './instances.ts';
import { Stacks } from './stacks.ts';
import { Volumes } from './volumes.ts';
import { errorReply, forwardTo, jsonReply, readCall, type Call, type Forward, type Reply } from './wire.ts';

/** Sees each call that is carried out, and may change its reply. `next` is the mended moto. */
export type Layer = (call: Call, next: Forward) => Promise<Reply>;

/** Stands in front of moto. Calls to `url` are counted and meet the faults and IAM; those to `sideUrl` are only mended. */
export async function startProxy(motoUrl: string, layer: Layer = (call, next) => next(call), checksIam = true) {
  const forward = forwardTo(motoUrl);
  const faults = new Faults();
  const calls: (Call & { at: number; answeredAt?: number })[] = [];
  let instances = new Instances(forward, faults);
  let stacks = new Stacks(motoUrl, forward, faults);
  let volumes = new Volumes(motoUrl, forward, faults);
  let amis = new Amis(motoUrl, forward);
  let endpoints = new Endpoints(motoUrl);
  const efsSwitches = new EfsSwitches();
  let efs = new Efs(motoUrl, efsSwitches, faults);
  const account = new Account(motoUrl, faults);
  const iam = new IamGate();
  const lookups = openLookups(forward, {
    stackOf: (call) => stacks.identityOf(call),
    filesystemOf: (call) => efs.filesystemOf(call),
  });

  // moto is not safe for threads, and a mended call can be several of its calls.
  let queue: Promise<unknown> = Promise.resolve();
  function inTurn<T>(work: () => T | Promise<T>): Promise<T> {
    const result = queue.then(work);
    queue = result.catch(() => undefined);
    return result;
  }
  const withoutImages: Forward = async (call) =>
    instances.answer(call) ?? stacks.answer(call) ?? volumes.answer(call) ?? publicParameter(call) ?? forward(call);
  const withoutEfs: Forward = (call) => endpoints.answer(call, () => amis.answer(call, withoutImages));
  const withoutAccount: Forward = (call) => efs.answer(call, withoutEfs);
  const mended: Forward = (call) => {
    lookups.forget(call);
    return account.answer(call, withoutAccount);
  };
  const carryOut = (call: Call) => inTurn(() => layer(call, mended));
  const ifAllowed = (call: Call) => inTurn(() => iam.pass(call, lookups, () => layer(call, mended)));

  async function withFaults(call: Call, response: ServerResponse): Promise<Reply | undefined> {
    const noted: (typeof calls)[number] = { ...call, at: Date.now() };
    calls.push(noted);
    const effect = faults.takeEffect(call);
    const delay = faults.delayOf(call);
    if (delay > 0) await setTimeout(delay);
    if (effect?.kind === 'refuse')
      return errorReply(call, effect.code, effect.message ?? 'The test refused this call.', effect.status);
    const reply = await (checksIam ? ifAllowed(call) : carryOut(call));
    noted.answeredAt = Date.now();
    if (effect?.kind === 'lose') response.destroy();
    return effect ? undefined : reply;
  }

  const servers = [withFaults, carryOut].map((answer) =>
    createServer({ keepAliveTimeout: 600_000 }, (request: IncomingMessage, response: ServerResponse) => {
      readCall(request)
        .then((call) => answer(call, response).catch((error) => errorReply(call, 'TestProxyFailure', String(error))))
        .then(
          (reply) =>
            reply &&
            response
              .writeHead(reply.status, {
                ...reply.headers,
                'content-type': reply.type,
                'x-amzn-requestid': randomUUID(),
              })
              .end(reply.bytes ?? reply.body),
        )
        .catch(() => response.destroy());
    }).listen(0, '127.0.0.1'),
  );
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const [url, sideUrl] = servers.map((server) => `http://127.0.0.1:${(server.address() as AddressInfo).port}`);

  return {
    url,
    sideUrl,
    faults,
    account,
    efsSwitches,
    iam,
    calls,
    reset: () =>
      inTurn(async () => {
        await (await fetch(`${motoUrl}/moto-api/reset`, { method: 'POST' })).text();
        faults.clear();
        account.clear();
        iam.clear();
        endpoints = new Endpoints(motoUrl);
        efsSwitches.clear();
        efs = new Efs(motoUrl, efsSwitches, faults);
        calls.length = 0;
        instances = new Instances(forward, faults);
        stacks = new Stacks(motoUrl, forward, faults);
        volumes = new Volumes(motoUrl, forward, faults);
        amis = new Amis(motoUrl, forward);
      }),
    stop() {
      for (const server of servers) server.close().closeAllConnections();
    },
  };
}

/** moto has few of the parameters in which publishers announce their images. */
function publicParameter({ action, params }: Call): Reply | undefined {
  const image = action === 'GetParameter' ? images.find(({ parameter }) => parameter === params.Name) : undefined;
  return image && jsonReply({ Parameter: { Name: params.Name, Type: 'String', Value: image.id } });
}
