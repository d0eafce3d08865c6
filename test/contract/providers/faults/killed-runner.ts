// A runner that kills itself at one point of its work, after printing which. Like the real runner, it inherits the
// cluster's lock and the journal.
import { writeSync } from 'node:fs';
import { runOperation } from '../../../../packages/core/src/engine/runner/operation.ts';
import { VirtualClock } from '../../../../packages/core/src/base/virtual-clock.ts';
import { Life, mortalWorkplace, watchRequests } from './points.ts';

const [home, id, now, fatalPoint] = process.argv.slice(2);
const life = new Life(Number(fatalPoint), (point) => {
  writeSync(1, point);
  process.kill(process.pid, 'SIGKILL');
});
watchRequests(() => life);
const { workplace, journal } = mortalWorkplace(life, home, id, 4, new VirtualClock(Number(now)));
await runOperation(workplace, { id, journal });
process.exit();
