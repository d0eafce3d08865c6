// What an image's name tells.

export function isWindows(image: string): boolean {
  return /windows/i.test(image);
}

export function isAmazonLinux(image: string): boolean {
  return /amazon\W?linux|\b(amzn|al20\d\d\b)/i.test(image);
}

export function isDebianOnArm(image: string): boolean {
  return /debian/i.test(image) && /arm64|aarch64/i.test(image);
}

/** As Amazon's Deep Learning and ECS GPU images do. */
export function hasNvidiaDriver(image: string): boolean {
  return /nvidia|gpu|deep.?learning|dlami/i.test(image);
}

/** Only releases whose usual repositories have no patched package. ansible/roles/slurm/files/root-holes.sh judges the rest. */
const slurmVulnerabilities: [name: RegExp, cves: string][] = [
  [/^(?!.*\bpro\b).*(ubuntu\D*(18|20|22)\W?04|\b(bionic|focal|jammy)\b)/, 'CVE-2022-29500 and CVE-2022-29501'],
  [/debian\D*1[01](?!\d)|\b(buster|bullseye)\b/, 'CVE-2023-41914'],
  [/\b(rocky|alma|centos|rhel|oracle)\D*[89](?!\d)/, 'CVE-2023-41914'],
];

/** The vulnerabilities by which any user of the image's own Slurm can become root, or null if its name indicates none. */
export function slurmVulnerabilitiesOf(image: string): string | null {
  const name = image
    .toLowerCase()
    .replaceAll(/x86[-_]64|(amd|arm|aarch|x)64/g, '')
    .replaceAll('_', '-');
  return slurmVulnerabilities.find(([pattern]) => pattern.test(name))?.[1] ?? null;
}
