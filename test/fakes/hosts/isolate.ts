// Importing this runs the test file again, inside network, mount and process namespaces of its own. It then has no
// way out, nothing that it starts outlives it, and several such files can run at once.
import { spawnSync } from 'node:child_process';
import { basename } from 'node:path';
import { skip } from 'node:test';
import { installMoto } from '../aws/install-moto.ts';

const namespaces = ['--net', '--mount-proc', '--pid', '--fork', '--kill-child'];

if (process.env.MUSTER_TEST_ISOLATED === undefined) {
  const trial = spawnSync('unshare', [...namespaces, 'true'], { encoding: 'utf8' });
  if (trial.status !== 0) {
    const reason = `it needs root on Linux, to make namespaces (${trial.error?.message ?? trial.stderr.trim()})`;
    if (process.env.CI) throw new Error(`This test cannot run: ${reason}.`);
    skip(`${basename(process.argv[1])}: ${reason}`);
    // The test file itself must not go on, and the runner still has to report the skip.
    process.on('exit', () => (process.exitCode = 0));
    await new Promise(() => {});
  }
  installMoto();
  // The shell stays as process 1, to reap orphans such as Muster's runners.
  const init = ['bash', '-c', 'ip link set lo up && "$@"; exit', 'init'];
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const { status } = spawnSync('setpriv', ['--pdeathsig=KILL', 'unshare', ...namespaces, ...init, ...again], {
    stdio: 'inherit',
    env: { ...process.env, MUSTER_TEST_ISOLATED: '1' },
  });
  process.exit(status ?? 1);
}
