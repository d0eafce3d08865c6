import { hostsConfig, startHost, startHosts } from '../fakes/hosts/hosts.ts';
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { composeScript, roleFile, type ScriptTask } from '../../packages/core/src/features/setup/join/script.ts';
import { installers, pciDevices, program, withDevices } from '../fakes/hosts/gpu.ts';
import { eventually } from '../support/sandbox.ts';

/** Each rank sends its host's name to the next, and says what it got. */
const ring = `#include <mpi.h>
#include <stdio.h>
#include <unistd.h>
int main(int argc, char **argv) {
  int rank, size;
  char own[64] = "", got[64] = "";
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  gethostname(own, 63);
  MPI_Sendrecv(own, 64, MPI_CHAR, (rank + 1) % size, 0, got, 64, MPI_CHAR, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  printf("%d of %d on %s heard %s\\n", rank, size, own, got);
  return MPI_Finalize();
}`;
const heard = '0 of 2 on compute001 heard compute002\n1 of 2 on compute002 heard compute001';

/** A Debian package that puts the real Apptainer of .ci/run on the PATH. */
function packApptainer(): Buffer {
  const folder = mkdtempSync(join(tmpdir(), 'muster-apptainer-'));
  for (const each of ['DEBIAN', 'usr/bin']) mkdirSync(join(folder, 'tree', each), { recursive: true });
  const control = 'Package: apptainer\nVersion: 1\nArchitecture: all\nMaintainer: nobody\nDescription: a link\n';
  writeFileSync(join(folder, 'tree/DEBIAN/control'), control);
  symlinkSync('/opt/muster-test-apptainer/bin/apptainer', join(folder, 'tree/usr/bin/apptainer'));
  execFileSync('dpkg-deb', ['--build', 'tree', 'apptainer.deb'], { cwd: folder });
  const deb = readFileSync(join(folder, 'apptainer.deb'));
  rmSync(folder, { recursive: true });
  return deb;
}

const deb = packApptainer();
const debVars = {
  containers_deb_url: 'file:///srv/apptainer.deb',
  containers_deb_sha256: createHash('sha256').update(deb).digest('hex'),
};
const image = `${installers}
echo ${deb.toString('base64')} | base64 -d >/srv/apptainer.deb
[ -e /dev/fuse ] || mknod -m 666 /dev/fuse c 10 229`;

test('the groups mpi, gpu and containers run parallel work under a real Slurm', async (t) => {
  const hosts = await startHosts(t);
  const { fleet } = hosts;
  const user = hosts.sandbox(
    hostsConfig({
      login: 'groups: [slurm_master, mpi, containers]',
      compute: 'count: 1, groups: [slurm_worker, mpi, gpu, containers]',
      more: `    vars: ${JSON.stringify({ home_shared: false, ...debVars })}`,
    }),
  );
  // Every host has the same address on a bridge, as with Docker.
  const bridged = `${image}\nip link add docker0 type bridge; ip address add 172.17.0.1/16 dev docker0; ip link set docker0 up`;
  fleet.image = `${bridged}\n${withDevices()}`;
  await user.run('up lab --yes');
  fleet.image = `${bridged}\n${withDevices(pciDevices.t4)}`;
  const { stderr } = await user.run('scale lab compute=2 --yes');
  const [login, plain, withGpu] = await Promise.all(
    ['login001', 'compute001', 'compute002'].map((name) => hosts.host(user, name)),
  );
  /** As `ssh NODE COMMAND` runs it: in no login shell. */
  const asUser = (script: string) => login.run('cd ~admin; exec timeout 100 runuser -u admin -- bash -ec "$1"', script);
  const share = (name: string) => {
    for (const { root } of [plain, withGpu])
      copyFileSync(`${login.root}/home/admin/${name}`, `${root}/home/admin/${name}`);
  };
  const batch = async (script: string) => {
    writeFileSync(`${login.root}/home/admin/job.sh`, `#!/bin/bash -eu\n${script}\n`);
    const job = await asUser('sbatch --parsable -N2 -o out job.sh');
    const state = () => login.run(`squeue -h -t all -j ${job} -o %T`);
    await eventually(async () => assert.match(await state(), /COMPLETED|FAILED/));
    return plain.run('sort ~admin/out');
  };

  await t.test('a worker that joins later, without Ansible, exchanges messages with an old one', async () => {
    assert.match(stderr, /join compute: 1\/1/);
    writeFileSync(`${login.root}/home/admin/ring.c`, ring);
    await asUser('mpicc -o ring ring.c');
    share('ring');
    assert.equal(await asUser('srun -N2 ./ring 2>&1 | sort'), heard);
    assert.equal(await batch('mpirun ./ring'), heard);
    assert.equal(await asUser('srun -N2 hostname 2>&1 | sort'), 'compute001\ncompute002');
  });

  await t.test('logins and batch scripts have modules', async () => {
    assert.match(await asUser("bash -lc 'module avail' 2>&1"), /openmpi/);
    assert.equal(await batch('module load openmpi; echo $MPICC; srun ./ring'), `/usr/bin/mpicc\n${heard}`);
    assert.equal(await batch('echo ${-//[^eu]/}'), 'eu');
  });

  await t.test("a job does not get its submitter's limit on locked memory", async () => {
    assert.notEqual(await asUser("ulimit -Sl 64; srun bash -c 'ulimit -l'"), '64');
  });

  await t.test('only the node with a GPU gets the driver, and Slurm offers that GPU', async () => {
    assert.equal(await plain.run('cat /srv/installs'), '');
    assert.match(await withGpu.run('cat /srv/installs'), /^linux-headers-.* nvidia-kernel-dkms nvidia-smi libcuda1$/);
    assert.equal(await asUser("srun --gpus 1 sh -c 'hostname; echo $CUDA_VISIBLE_DEVICES'"), 'compute002\n0');
  });

  await t.test("a user builds a container, and a job runs it with the node's driver", async () => {
    await asUser(`mkdir -p tree/{dev,proc,sys,tmp,etc,var/tmp,usr/bin}
cp --parents /bin/sh /bin/ls $(ldd /bin/sh /bin/ls | grep -o '/lib[^ ]*' | sort -u) tree; echo inside >tree/mark
PATH=$PATH:/opt/muster-test-apptainer/bin apptainer --silent build box.sif tree`);
    share('box.sif');
    const exec = "apptainer --silent exec --nv box.sif /bin/sh -c '/bin/ls /mark /usr/bin/nvidia-smi /dev/nvidia0'";
    const said = await asUser(`PATH=$PATH:/opt/muster-test-apptainer/bin srun --gpus 1 ${exec}`);
    assert.equal(said, '/dev/nvidia0\n/mark\n/usr/bin/nvidia-smi');
  });

  await t.test('Ansible finds nothing to change', async () => {
    const { stdout, stderr: again } = await user.run('setup lab --yes --ansible-arg=-v');
    assert.match(again, /Load NVIDIA's driver ok 2/);
    assert.match(stdout, /changed nothing/, again);
  });

  await t.test('a node whose driver does not load fails with the cause, and gets no job', async () => {
    fleet.image += '\necho "could not insert \'nvidia\': Key was rejected by service" >/srv/modprobe-error';
    fleet.image += '\nrmdir /sys/module/nouveau';
    const failed = await user.run('scale lab compute=3 --yes', 1);
    assert.match(failed.stderr, /compute003[^]*Key was rejected[^]*Secure Boot/);
    assert.equal(await login.run('sinfo -hN -t idle -o %N'), 'compute001\ncompute002');
    // At most four hosts run at once.
    await fleet.remove([await hosts.host(user, 'compute003')]);
  });

  await t.test('a builder with no GPU bakes the driver and Apptainer', async () => {
    fleet.image = `${image}\n${withDevices()}`;
    const before = new Set(hosts.all());
    let installed = '';
    const building = user.run('image build gpu --template lab --pool compute --yes');
    await eventually(() => {
      const { root } = hosts.all().find((host) => !before.has(host))!;
      installed = readFileSync(`${root}/srv/installs`, 'utf8');
      readFileSync(`${root}/var/lib/dpkg/info/apptainer.list`);
    }, 180_000);
    await building;
    assert.match(installed, /nvidia-kernel-dkms/);
  });
});

test("the roles' scripts decide by the system and the hardware", async (t) => {
  const host = await startHost(t, '10.9.0.0/24');
  const attempt = (arrange: string, task: Omit<ScriptTask, 'name'>) =>
    host.attempt(
      'rm -f /usr/bin/nvidia-smi /srv/installs /srv/lacking /srv/modprobe-error; bash -ec "$1"; sh -c "$2"',
      // The installer tries again without its pauses.
      `${image}\n${program('sleep', ':')}\n${arrange}`,
      composeScript([{ name: 'task', ...task }]),
    );
  const findGpus = { find_gpus: roleFile('gpu/find-gpus.sh') };
  const install = async (group: string, arrange: string, vars = {}) => {
    const settings = {
      ...findGpus,
      packages_for: group,
      node_groups: group,
      recipes: roleFile(`${group}/packages.sh`),
      packages_wanted: '',
      baked: '',
      is_baking: false,
      gpu_driver_branch: '',
      gpu_kernel_modules: 'auto',
      wait_seconds: 60,
      is_first_try: true,
      ...vars,
    };
    const { stderr } = await attempt(arrange, { scripts: ['packages/install.sh'], settings });
    return stderr || host.run('cat /srv/installs');
  };
  const ubuntu = (...devices: string[]) =>
    `${withDevices(...devices)}\necho ID=ubuntu >/etc/os-release\n${program('uname', 'echo 6.8.0-1021-aws')}`;
  const { t4, v100, nvswitch, efa, infiniband, mellanoxEthernet } = pciDevices;

  await t.test('Ubuntu gets signed modules that suit the GPU, or builds its own if Secure Boot allows', async () => {
    const signed = 'linux-modules-nvidia-580-server-open';
    assert.match(await install('gpu', ubuntu(t4)), new RegExp(`${signed}-6.8.0-1021-aws ${signed}-aws$`));
    assert.match(await install('gpu', ubuntu(v100)), /linux-modules-nvidia-580-server-aws$/);
    assert.match(await install('gpu', ubuntu(t4, nvswitch), { gpu_driver_branch: 590 }), /fabricmanager-590/);
    const unsigned = `${ubuntu(t4)}\necho ${signed}-6.8.0-1021-aws >/srv/lacking`;
    assert.match(await install('gpu', unsigned), /nvidia-dkms-580-server-open linux-headers-6.8.0-1021-aws$/);
    const secure = `${unsigned}\n${program('mokutil', 'echo SecureBoot enabled')}`;
    assert.match(await install('gpu', secure), /Secure Boot is on, and Ubuntu has no signed/);
  });

  await t.test("an image's own driver is kept, and bad vars are refused", async () => {
    assert.equal(await install('gpu', `${ubuntu(t4)}\nln -s /usr/local/bin/smi /usr/bin/nvidia-smi`), '');
    assert.match(await install('gpu', ubuntu(t4), { gpu_driver_branch: '580 vim' }), /Set it to a number/);
    const wrong = { ...debVars, containers_deb_sha256: '00' };
    assert.match(await install('containers', '', wrong), /SHA-256 \w{64}, and not 00\. It was not installed/);
    assert.equal((await host.attempt('command -v apptainer')).code, 1);
  });

  await t.test('a driver that leaves a GPU unusable fails', async () => {
    const load = async (...devices: string[]) => {
      const arrange = `${withDevices(...devices)}\nln -s /usr/local/bin/smi /usr/bin/nvidia-smi`;
      return (await attempt(arrange, { scripts: ['gpu/load-driver.sh'], settings: findGpus })).stderr;
    };
    assert.match(await load(t4, t4), /serves 1 of this node's 2 GPUs/);
    assert.match(await load(t4, nvswitch), /need NVIDIA's Fabric Manager/);
  });

  await t.test('Ubuntu gets the drivers of a fabric only where it has the adapter, or for an image', async () => {
    assert.equal(await install('mpi', ubuntu(mellanoxEthernet)), '');
    assert.equal(await install('mpi', ubuntu(efa)), 'linux-modules-extra-6.8.0-1021-aws');
    assert.equal(await install('mpi', ubuntu(), { is_baking: true }), 'linux-modules-extra-6.8.0-1021-aws');
  });

  await t.test("Open MPI takes a pool's fabric, and fails rather than go without it", async () => {
    const layer = async (device: string, hasFabric = true, more = '') => {
      const settings = { private_ip: host.privateIp, has_fabric: hasFabric };
      const { stderr } = await attempt(`${withDevices(device)}\n${more}`, { scripts: ['mpi/configure.sh'], settings });
      return stderr || host.run("ompi_info --parsable --level 9 --param pml all | sed -n 's/.*param:pml:value://p'");
    };
    assert.equal(await layer(efa), 'cm');
    assert.equal(await layer(infiniband), 'ucx');
    assert.equal(await layer(infiniband, false), '^ucx');
    assert.equal(await layer(mellanoxEthernet), '^ucx');
    assert.match(await layer(efa, true, 'echo not found >/srv/modprobe-error'), /has EFA, but the driver efa/);
  });
});
