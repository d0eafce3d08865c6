// Its Slurm differs from Debian 12's: slurmd writes no pid file, and a resumed node keeps its reason.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { debianImage, slurmPackages } from '../fakes/local/debian-image.ts';
import { aLab, minutes } from './lab.ts';

test('workers join a newer Slurm, and come back to it', { timeout: minutes(40) }, async (t) => {
  const disk = debianImage([...slurmPackages, 'netplan.io'], 'trixie');
  const { muster, sh } = await aLab(t, disk, (lab) => {
    lab.pools.compute.count = 1;
    lab.vars = { slurm_extra_conf: 'SchedulerParameters=sched_interval=5' };
  });
  const across = async () => {
    const job = `sbatch --wait -N2 -o out --wrap 'srun hostname | sort' >/dev/null && cat out`;
    assert.equal(await sh('login001', job), 'compute001\nlate');
  };
  await muster('up lab --yes');
  assert.match(await sh('login001', 'sinfo --version'), / 24\./);

  await t.test("an old worker's slurmd reloads for a name that it lacks, under a running job", async () => {
    const job = await sh('login001', `sbatch --parsable --wrap 'sleep 900'`);
    await muster('add lab/compute --name late --yes');
    assert.match(await sh('compute001', 'sudo journalctl --unit=slurmd --output=cat'), /Reloaded slurmd/);
    assert.equal(await sh('login001', `squeue -h -j ${job} -o %T; scancel ${job}`), 'RUNNING');
    await across();
  });

  await t.test('after a power cycle, the workers take jobs again', async () => {
    await muster('power off lab --yes');
    await muster('power on lab --yes');
    await across();
  });
});
