import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { motoImageFile } from './images.ts';
import { installMoto } from './install-moto.ts';

/** Starts moto alone, with none of its differences from AWS mended. */
export async function startMoto(): Promise<{ url: string; stop: () => Promise<void> }> {
  const bin = installMoto();
  const folder = mkdtempSync(join(tmpdir(), 'muster-moto-'));
  writeFileSync(join(folder, 'images.json'), motoImageFile());
  const moto = spawn(join(bin, 'python'), [join(import.meta.dirname, 'moto-server.py'), '-H', '127.0.0.1', '-p', '0'], {
    stdio: ['ignore', 'ignore', 'pipe'],
    env: {
      PATH: process.env.PATH,
      HOME: folder,
      AWS_EC2_METADATA_DISABLED: 'true',
      MOTO_AMIS_PATH: join(folder, 'images.json'),
      MOTO_ENABLE_AMI_VALIDATION: 'true',
      MOTO_EC2_ENABLE_INSTANCE_TYPE_VALIDATION: 'true',
    },
  });
  const end = () => {
    moto.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true });
  };
  // The test runner ends a file that runs too long with a signal, which would skip the `exit` handler.
  const exit = () => process.exit(1);
  process.once('exit', end).once('SIGTERM', exit);
  const closed = once(moto, 'close');

  const url = await new Promise<string>((resolve, reject) => {
    let log = '';
    moto.stderr.on('data', (chunk) => {
      log = (log + chunk).slice(-4000);
      const address = /Running on (http:\/\/127\.0\.0\.1:\d+)\s/.exec(log);
      if (address) resolve(address[1]);
    });
    closed.then(() => reject(new Error(`moto did not start:\n${log}`)), reject);
  });
  return {
    url,
    async stop() {
      process.off('exit', end).off('SIGTERM', exit);
      end();
      await closed;
    },
  };
}
