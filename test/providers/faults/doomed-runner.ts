// A runner that kills itself at one point of its work, after printing which. Each cloud call and each write to
// the store has a point before it and one after. Like the real runner, it inherits the cluster's lock and the journal.
import { subscribe } from 'node:diagnostics_channel';
import { writeSync } from 'node:fs';
import { ClientRequest } from 'node:http';
import { runOperation } from '../../../packages/core/src/apply/operation.ts';
import { VirtualClock } from '../../../packages/core/src/demo/virtual-clock.ts';
import { Store } from '../../../packages/core/src/store/store.ts';
import { Interference } from './interference.ts';

const [home, id, now, fatalPoint] = process.argv.slice(2);
const clock = new VirtualClock(Number(now));

let points = 0;
let previous = '';
function pass(point: string): void {
  // Nothing lasting happens between the end of one step and the start of the next, so those are one point.
  const isNew = !(previous.startsWith('after') && point.startsWith('before'));
  previous = point;
  if (!isNew || ++points !== Number(fatalPoint)) return;
  writeSync(1, point);
  process.kill(process.pid, 'SIGKILL');
}

const store = new Store(home, clock);
const journal = store.journalWriter(id, 4);
function surround(owner: any, method: string, nameOf: (first: any) => string): void {
  const write = owner[method].bind(owner);
  owner[method] = (...args: any[]) => {
    pass(`before ${nameOf(args[0])}`);
    write(...args);
    pass(`after ${nameOf(args[0])}`);
  };
}
surround(journal, 'append', (entry) => `writing ${entry.type}`);
surround(store.clusters, 'put', () => 'writing the record');
surround(store.clusters, 'delete', () => 'deleting the record');

const clouds = new Interference({ home, clock });
clouds.on('*', async (proceed, _, method) => {
  pass(`before calling ${method}`);
  const reply = await proceed();
  pass(`after calling ${method}`);
  return reply;
});

// One call of a provider can be several requests. Those that only read leave the cloud as it was.
const { end } = ClientRequest.prototype;
ClientRequest.prototype.end = function (this: ClientRequest, ...args: any[]) {
  const action = /\bAction=(\w+)/.exec(String(args[0]))?.[1] ?? this.method;
  if (!/^(describe|get|list)/i.test(action)) {
    pass(`before sending ${action}`);
    this.prependOnceListener('response', () => pass(`after sending ${action}`));
  }
  return Reflect.apply(end, this, args);
};

// undici does not go through ClientRequest. On cloudscale.ch and OpenStack every request but a GET or a sign-in is a change.
for (const [channel, moment] of Object.entries({ create: 'before', headers: 'after' })) {
  subscribe(`undici:request:${channel}`, ({ request: { origin, method, path } }: any) => {
    const isRest = process.env.CLOUDSCALE_API_URL === `${origin}/v1` || /^\/(compute|network)\//.test(path);
    if (method !== 'GET' && isRest) pass(`${moment} sending ${method}`);
  });
}

await runOperation({ store, clouds, clock }, { id, journal });
process.exit();
