import { type Architecture, qemuTargets } from '../../../base/qemu.ts';

/** A distribution's own cloud image. */
export interface PublishedImage {
  /** The URL of the folder that holds both files. */
  folder: string;
  file: string;
  checksums: string;
  algorithm: 'sha256' | 'sha512';
  /** Whom cloud-init gives the key. */
  user: string;
  /** Of its disk, rounded up. */
  sizeGb: number;
}

export function publishedImages(architecture: Architecture): Map<string, PublishedImage> {
  const [ofDebian, ofRedHat] = [architecture === 'arm64' ? 'arm64' : 'amd64', qemuTargets[architecture]];
  const debian = (release: number, codename: string): PublishedImage => ({
    folder: `https://cloud.debian.org/images/cloud/${codename}/latest`,
    file: `debian-${release}-genericcloud-${ofDebian}.qcow2`,
    checksums: 'SHA512SUMS',
    algorithm: 'sha512',
    user: 'debian',
    sizeGb: 3,
  });
  const rocky = `Rocky-9-GenericCloud-Base.latest.${ofRedHat}.qcow2`;
  return new Map<string, PublishedImage>([
    ['debian-12', debian(12, 'bookworm')],
    ['debian-13', debian(13, 'trixie')],
    [
      'ubuntu-24.04',
      {
        folder: 'https://cloud-images.ubuntu.com/releases/noble/release',
        file: `ubuntu-24.04-server-cloudimg-${ofDebian}.img`,
        checksums: 'SHA256SUMS',
        algorithm: 'sha256',
        user: 'ubuntu',
        sizeGb: 4,
      },
    ],
    [
      'rocky-9',
      {
        folder: `https://dl.rockylinux.org/pub/rocky/9/images/${ofRedHat}`,
        file: rocky,
        checksums: `${rocky}.CHECKSUM`,
        algorithm: 'sha256',
        user: 'rocky',
        sizeGb: 10,
      },
    ],
  ]);
}

/** Debian and Ubuntu write `DIGEST  FILE` or `DIGEST *FILE`, and Rocky writes `SHA256 (FILE) = DIGEST`. */
export function checksumIn(list: string, file: string): string | undefined {
  for (const line of list.split('\n').map((text) => text.trim())) {
    const match =
      /^(?<digest>[\da-f]{64,128}) +\*?(?<name>\S+)$/i.exec(line) ??
      /^SHA\d+ \((?<name>\S+)\) = (?<digest>[\da-f]{64,128})$/i.exec(line);
    if (match?.groups?.name === file) return match.groups.digest?.toLowerCase();
  }
  return undefined;
}
