// A runner that kills itself at one point of its work, after printing which. Like the real runner, it inherits the
// cluster's lock and the journal.
import { subscribe } from 'node:diagnostics_channel';
import { writeSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { runOperation } from '../../../../packages/core/src/engine/runner/operation.ts';
import { VirtualClock } from '../../../../packages/core/src/base/virtual-clock.ts';
import { changeIn, Life, mortalWorkplace, watchRequests } from './points.ts';

const [home, id, now, fatalPoint, counted] = process.argv.slice(2);
const runnerInput = JSON.parse(await text(process.stdin));

function die(point: string): void {
  writeSync(1, point);
  process.kill(process.pid, 'SIGKILL');
}

const life = new Life(Number(fatalPoint), die, new RegExp(counted));
watchRequests(() => life);
// The bundle has its own copy of undici, which `watchDispatches` cannot reach.
for (const [event, when] of Object.entries({ create: 'before', headers: 'after' })) {
  subscribe(`undici:request:${event}`, ({ request }: any) => {
    const action = changeIn(request.method, request.path, request.body);
    if (action) life.pass(`${when} sending ${action}`);
  });
}
// The local cloud is changed by starting programs.
subscribe('child_process', ({ process: child }: any) => {
  life.pass('before sending a program');
  child.once('spawn', () => life.pass('after sending a program'));
});
const { workplace, journal } = mortalWorkplace(life, home, id, 4, new VirtualClock(Number(now)));
await runOperation(workplace, { id, journal, runnerInput });
process.exit();
