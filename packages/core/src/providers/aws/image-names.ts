export const architectures = ['x86_64', 'arm64'] as const;
export type AmiArchitecture = (typeof architectures)[number];

/** Where a publisher announces its newest image: in a public SSM parameter, or only by the image's name. */
export type ImageSource = { kind: 'parameter'; path: string } | { kind: 'search'; owner: string; pattern: string };

type Locate = (architecture: AmiArchitecture) => ImageSource;

const debianWord: Record<AmiArchitecture, string> = { x86_64: 'amd64', arm64: 'arm64' };
const redHatWord: Record<AmiArchitecture, string> = { x86_64: 'x86_64', arm64: 'aarch64' };

function ubuntu(release: string, volume: string): Locate {
  return (architecture) => ({
    kind: 'parameter',
    path: `/aws/service/canonical/ubuntu/server/${release}/stable/current/${debianWord[architecture]}/hvm/${volume}/ami-id`,
  });
}

function debian(release: string): Locate {
  return (architecture) => ({
    kind: 'parameter',
    path: `/aws/service/debian/release/${release}/latest/${debianWord[architecture]}`,
  });
}

// This is the Rocky project's own account. Its Marketplace copies, under another, need a subscription.
function rocky(release: string): Locate {
  return (architecture) => ({
    kind: 'search',
    owner: '792107900819',
    pattern: `Rocky-${release}-EC2-Base-${release}.*.${redHatWord[architecture]}`,
  });
}

function amazonLinux(release: string): Locate {
  return (architecture) => ({
    kind: 'parameter',
    path: `/aws/service/ami-amazon-linux-latest/al${release}-ami-kernel-default-${architecture}`,
  });
}

export const namedImages: ReadonlyMap<string, Locate> = new Map([
  ['ubuntu-24.04', ubuntu('24.04', 'ebs-gp3')],
  ['ubuntu-22.04', ubuntu('22.04', 'ebs-gp2')],
  ['debian-13', debian('13')],
  ['debian-12', debian('12')],
  ['rocky-9', rocky('9')],
  ['amazon-linux-2023', amazonLinux('2023')],
]);
