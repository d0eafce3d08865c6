import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { installEnvironment } from '../../support/environments.ts';

const script = join(import.meta.dirname, 'debian-image.sh');

/** The machines reach no registry, so an image holds what the roles would install. */
export const slurmPackages = ['chrony', 'nfs-kernel-server', 'munge', 'slurm-client', 'slurmctld', 'slurmd', 'mdadm'];

/** The path of a bootable Debian with these packages, which is built once and kept in `.cache/`. */
export function debianImage(packages: string[], release = 'bookworm'): string {
  const digest = createHash('sha256')
    .update(readFileSync(script))
    .update([release, ...packages].join())
    .digest('hex');
  const folder = installEnvironment({
    name: `debian-${digest.slice(0, 8)}`,
    contents: `a bootable Debian ${release}`,
    recipes: { mmdebstrap: (prefix) => [[script, prefix, release, ...packages]] },
    checks: (bin) => [['qemu-img', 'check', join(bin, 'disk.qcow2')]],
    tools: 'mmdebstrap, syslinux, syslinux-common, mtools, dosfstools, fdisk and qemu-utils, as root on Debian 12',
  });
  return join(folder, 'disk.qcow2');
}
