import { defaultRegion } from './environment.ts';

/** A config with one template, `lab`, that lets SSH in from the test hosts' public range. `rest` is whole lines of it. */
export function labConfig(rest: string): string {
  return `clouds:
  aws: {provider: aws, region: ${defaultRegion}}
templates:
  lab:
    cloud: aws
    image: debian-12
    network: {ssh_from: [198.51.100.0/24]}
${rest}`;
}
