import assert from 'node:assert/strict';
import { test } from 'node:test';
import { debianImage, slurmPackages } from '../fakes/local/debian-image.ts';
import { aLab, minutes } from './lab.ts';

test(
  "the starter's three machines run a job from an image that Muster prebuilt",
  { timeout: minutes(60) },
  async (t) => {
    const disk = debianImage(slurmPackages);
    const { muster, sh, configure, computer } = await aLab(t, disk, (lab) => (lab.image = 'imported'));
    await muster(`image import ${disk} --name imported --cloud main --yes`);
    configure((lab) => (lab.pools.compute.prebuild = true));
    const { stdout, stderr } = await muster('up lab --yes');
    assert.doesNotMatch(stdout + stderr, /cloud-init ended/);
    assert.deepEqual(computer.mirror.fetched, []);
    assert.match(stdout, /New nodes of compute start from the prebuilt image/);

    assert.deepEqual((await sh('login001', 'srun -N2 hostname')).split('\n').toSorted(), ['compute001', 'compute002']);
    const identity = (node: string) => sh(node, 'cat /etc/machine-id; cut -d" " -f2 /etc/ssh/ssh_host_ed25519_key.pub');
    const lines = `${await identity('compute001')}\n${await identity('compute002')}`.split('\n');
    assert.equal(new Set(lines.filter((line) => line.length >= 32)).size, 4, lines.join('\n'));
    const skipped = await sh('compute001', 'sudo journalctl --unit=slurmd --output=cat');
    assert.match(skipped, /skipped.*ConditionPathExists=\/etc\/slurm\//);
  },
);
