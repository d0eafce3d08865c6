// The first row of first-job.bench.ts on emulated machines, with systemd, cloud-init and NFS. It needs root on Debian 12.
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { debianImage, slurmPackages } from '../fakes/local/debian-image.ts';
import { aLab } from '../machines/lab.ts';
import { prepareBare } from './first-job/bare.ts';
import { heading, median, report, within } from './measure.ts';

const { values } = parseArgs({
  strict: false,
  options: { only: { type: 'string', default: 'local' }, rounds: { type: 'string', default: '5' } },
});

const cloudInitEnd = '/run/cloud-init/result.json';
/** In seconds on the worker's clock: when it took logins, when cloud-init ended, and when the job ran. */
const moments = `until [ -s /tmp/ran ]; do sleep 1; done
for unit in ssh systemd-user-sessions; do systemctl show --timestamp=us -P ActiveEnterTimestamp $unit; done | date -f - +%s.%N | sort -n | tail -n 1
stat -Lc %.3Y ${cloudInitEnd}; cat /tmp/ran`;

if (String(values.only).split(',').includes('local'))
  await within(async (lifetime) => {
    heading('From an emulated machine to a job that has run on it');
    const { user, muster, sh, until } = await aLab(lifetime, debianImage(slurmPackages), (lab) =>
      Object.assign(lab.pools.compute, { count: 1, max: 4, autoscale: true, prebuild: true }),
    );
    await muster('up lab --yes');

    async function timeJoin(by: 'muster' | 'bare') {
      await muster('scale lab compute=0 --yes');
      await sh('login001', `cd /tmp; sudo sbatch -w compute001 --wrap 'date +%s.%N >/tmp/ran'`);
      await muster(`scale lab compute=1 --yes ${by === 'bare' ? '--no-setup' : ''}`);
      if (by === 'bare') {
        const first = `until [ -e ${cloudInitEnd} ]; do sleep 0.2; done`;
        const bare = await prepareBare(user, ['compute001'], { mountsHome: true, first });
        // 255 is a failure to log in.
        while (
          await bare.join('compute001').then(
            () => false,
            (error) => error.code === 255 || Promise.reject(error),
          )
        )
          await setTimeout(2000);
        bare.close();
      }
      // A login would take the worker's one CPU from the job.
      await until('login001', '[ -z "$(squeue -h)" ]');
      const [answered, booted, ran] = (await sh('compute001', moments)).split('\n').map(Number);
      return { 'answering SSH': ran - answered, "cloud-init's end": ran - booted };
    }

    const rounds = [];
    for (let round = 0; round < Math.ceil(Number(values.rounds) / 2); round++)
      rounds.push([await timeJoin('muster'), await timeJoin('bare')]);
    for (const since of ['answering SSH', "cloud-init's end"] as const) {
      const [own, bare] = [0, 1].map((side) => median(rounds.map((round) => round[side][since])));
      report(`one worker from a prebuilt image, from ${since}`, own, 's');
      report('  the bare script', bare, 's');
      report('  against it', own / bare, 'times', since === 'answering SSH' ? 1.5 : undefined);
    }
  });
