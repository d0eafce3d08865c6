import { releaseCommit, releasedBin } from './first-job/release.ts';
import { startHosts } from '../fakes/hosts/hosts.ts';
import { parseArgs } from 'node:util';
import { peakOf, startSimulatedWorkers } from '../fakes/hosts/simulated-workers.ts';
import { musterBin } from '../support/sandbox.ts';
import { aSlurmLab, config } from './first-job/slurm-lab.ts';
import { heading, median, report, within } from './measure.ts';

const { values } = parseArgs({
  strict: false,
  options: { only: { type: 'string', default: 'join,cold,thousand' }, rounds: { type: 'string', default: '5' } },
});
const [parts, rounds] = [String(values.only).split(','), Number(values.rounds)];

/** Runs the cases in turn, and gives the mean of each. Slurm's beat of a second spreads single runs evenly. */
async function meansOf(count: number, ...cases: (() => Promise<{ seconds: number }>)[]): Promise<number[]> {
  const sums = cases.map(() => 0);
  for (let round = 0; round < count; round++)
    for (const [index, run] of cases.entries()) sums[index] += (await run()).seconds;
  return sums.map((sum) => sum / count);
}

if (parts.includes('join')) {
  heading("From a worker's answering SSH to a job's having run on it");
  const one = await within(async (lifetime) => {
    const { timeJoin, resize } = await aSlurmLab(lifetime, musterBin);
    const compare = async (count: number, what: string): Promise<number> => {
      const [own, bare] = await meansOf(
        rounds,
        () => timeJoin(count, 'muster'),
        () => timeJoin(count, 'bare'),
      );
      report(what, own, 's');
      report('  the bare script', bare, 's');
      report('  against it', own / bare, 'times', 1.5);
      return own;
    };
    const intoTwo = await compare(1, 'one worker from a built image');
    await compare(8, 'eight workers at once, the last of them');
    await resize(12);
    let logins = 0;
    const [intoTwelve] = await meansOf(rounds, async () => {
      const result = await timeJoin(1, 'muster');
      logins += result.oldLogins;
      return result;
    });
    report('one worker into a cluster of 12', intoTwelve, 's');
    report('  against one of 2', intoTwelve / intoTwo, 'times', 1.2);
    report('  logins on the old workers', logins, '', 0);
    return intoTwo;
  });
  const [before] = await within(async (lifetime) => {
    const { timeJoin } = await aSlurmLab(lifetime, releasedBin);
    return meansOf(Math.ceil(rounds / 2), () => timeJoin(1, 'muster'));
  });
  report(`one worker from a built image, at ${releaseCommit}`, before, 's');
  report('  now, against that', one / before, 'times', 0.1);
}

if (parts.includes('cold')) {
  heading('A cold `up` of a controller and two workers, and a second `setup`');
  const times = new Map([musterBin, releasedBin].map((bin) => [bin, { up: [] as number[], setup: [] as number[] }]));
  for (let round = 0; round < Math.ceil(rounds / 2); round++)
    for (const [bin, taken] of times)
      await within(async (lifetime) => {
        const user = (await startHosts(lifetime)).sandbox(config(2));
        user.command = [process.execPath, bin];
        // The first call loads most of moto.
        await user.run('up lab --plan');
        for (const command of ['up', 'setup'] as const) {
          const began = performance.now();
          await user.run(`${command} lab --yes`);
          taken[command].push((performance.now() - began) / 1000);
        }
      });
  for (const command of ['up', 'setup'] as const) {
    const [now, before] = [...times.values()].map((taken) => median(taken[command]));
    report(command, now, 's');
    report(`  at ${releaseCommit}`, before, 's');
    report('  against that', now / before, 'times', command === 'up' ? 0.5 : undefined);
  }
}

if (parts.includes('thousand')) {
  heading("The admin's machine, while simulated workers join");
  const peakFor = (count: number) =>
    within(async (lifetime) => {
      const { user } = await startSimulatedWorkers(lifetime);
      const peak = await peakOf(user, user.run(`scale lab compute=${count} --yes`));
      report(`${count} workers: processes`, peak.processes, '');
      report(`${count} workers: memory`, peak.megabytes, 'MB');
      return peak;
    });
  const [few, many] = [await peakFor(100), await peakFor(1000)];
  report('  processes, against 100', many.processes / few.processes, 'times', 2);
  report('  memory, against 100', many.megabytes / few.megabytes, 'times', 2);
}
