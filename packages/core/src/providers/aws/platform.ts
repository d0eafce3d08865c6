import type { Image, Instance } from '@aws-sdk/client-ec2';

/** EC2 answers `windows`, though its model has a capital. */
export function isWindows({ Platform }: Image | Instance): boolean {
  return Platform?.toLowerCase() === 'windows';
}
