import { nearest, suggest } from '../../base/suggest.ts';
import { rangeOf } from '../../cloud/addresses.ts';
import type { TemplateProblem } from '../../cloud/definition.ts';
import { within } from '../../cloud/findings.ts';
import { reviewKeyTypes, reviewLaunchKeys } from '../../cloud/launch-keys.ts';
import { reviewTags, reviewUserData } from '../../cloud/pool-limits.ts';
import { reviewPoolNetworks } from '../../cloud/pool-networks.ts';
import { isName } from '../../model/names.ts';
import { genericSizes, type Network, type Pool, type Template } from '../../model/template.ts';
import { reviewFilesystems } from './filesystems/review.ts';
import { reviewCapacity } from './capacity/review.ts';
import { namedImages } from './image-names.ts';
import { explainNoRoom, favouredZone, largestPrefix, layOut, smallestPrefix } from './network/layout.ts';
import { readPoolSettings } from './settings.ts';
import { looksLikeType, typeOf } from './sizes.ts';
import { faultOfTag } from './tags.ts';

const mostUserDataBytes = 16_384;
// Of EC2's 50, a node has up to six of Muster's.
export const mostUserTags = 44;
// A security group holds 60 inbound rules, and one of them lets the nodes reach each other.
const mostSshRanges = 59;
// The types st1 and sc1 cannot be booted from.
export const largestDiskGb = new Map([
  ['gp3', 65_536],
  ['gp2', 16_384],
  ['standard', 1024],
]);
// These need a figure for IOPS, which only a root disk can be given.
const largestProvisionedGb = new Map([
  ['io1', 16_384],
  ['io2', 65_536],
]);
const largestRootGb = new Map([...largestDiskGb, ...largestProvisionedGb]);
export const defaultDiskType = 'gp3';
// A disk of any size may have `least`.
const iopsRanges = new Map([
  ['gp3', { least: 3000, most: 80_000, perGb: 500 }],
  ['io1', { least: 100, most: 64_000, perGb: 50 }],
  ['io2', { least: 100, most: 256_000, perGb: 1000 }],
]);

export function review(template: Template): TemplateProblem[] {
  const { network, pools } = template;
  return [
    ...reviewKeyTypes(template, 'AWS'),
    ...reviewLaunchKeys(template, { cloud: 'AWS', mostBytes: mostUserDataBytes }),
    ...within(['network'], reviewNetwork(network, pools)),
    ...reviewFilesystems(template),
    ...pools.flatMap((pool) =>
      within(
        ['pools', pool.name],
        [
          ...reviewPool(pool),
          ...reviewDisk(pool),
          ...reviewChoices(pool, network),
          ...reviewTags(pool, 'AWS', mostUserTags, faultOfTag),
        ],
      ),
    ),
  ];
}

export function isId(prefix: string, text: string): boolean {
  return new RegExp(`^${prefix}-([0-9a-f]{8}|[0-9a-f]{17})$`).test(text);
}

function* reviewNetwork(network: Network, pools: readonly Pool[]): Iterable<TemplateProblem> {
  const ranges = new Set(network.sshFrom).size;
  if (ranges > mostSshRanges) {
    yield {
      path: ['ssh_from'],
      message: `A security group allows at most ${mostSshRanges} ranges, and there are ${ranges}. Merge some into wider ones.`,
    };
  }
  if (network.kind === 'existing') {
    for (const id of network.ids.filter(
      (text) => /^(subnet|vpc|sg)-[0-9a-f]{3,}$/.test(text) && !isId('subnet', text),
    )) {
      yield {
        path: ['existing'],
        message: `${id} is not a subnet's id. Name the subnets to join, like subnet-0123456789abcdef0.`,
      };
    }
    return;
  }
  for (const key of ['cidr', 'subnet'] as const) {
    const { bits } = rangeOf(network[key]);
    if (bits >= largestPrefix && bits <= smallestPrefix) continue;
    const cause = `${network[key]} is too ${bits < largestPrefix ? 'large' : 'small'} for AWS.`;
    yield { path: [key], message: `${cause} Choose a prefix length from /${largestPrefix} to /${smallestPrefix}.` };
    // A subnet that was left out is half of cidr, so one problem covers both.
    return;
  }
  if (!layOut(network, pools, favouredZone(network, pools).zone ?? 'any')) {
    yield { path: ['subnet'], message: explainNoRoom(network, pools) };
  }
}

export function* reviewPool(pool: Pool): Iterable<TemplateProblem> {
  for (const size of pool.sizes.filter((text) => !looksLikeType(typeOf(text)))) {
    const meant = looksLikeType(size.toLowerCase()) ? size.toLowerCase() : nearest(size, genericSizes);
    const fix = meant
      ? `Did you mean ${meant}?`
      : `Write ${genericSizes.join(', ')}, or an instance type such as c6i.large.`;
    yield { path: ['size'], message: `${size} is not a size. ${fix}` };
  }
  const mayBeOwn = isName(pool.image) && !pool.image.startsWith('ami-');
  if (!isId('ami', pool.image) && !namedImages.has(pool.image) && !mayBeOwn) {
    const message = pool.image.startsWith('ami-')
      ? `${pool.image} is not an image's id. Write ami- and then 8 or 17 hexadecimal digits.`
      : `${pool.image} is neither an AMI's id nor a known name. ${suggest(pool.image, [...namedImages.keys()])}`;
    yield { path: ['image'], message };
  }
  yield* reviewCapacity(pool);
  yield* reviewUserData(pool, 'AWS', mostUserDataBytes);
}

function* reviewChoices(pool: Pool, network: Network): Iterable<TemplateProblem> {
  const { networks, spot_price: price } = readPoolSettings(pool);
  if (price !== undefined && !pool.spot)
    yield { path: ['spot_price'], message: 'Only spot instances have a price to set. Add `spot: true`, or remove it.' };
  yield* reviewPoolNetworks(networks, network);
}

function* reviewDisk(pool: Pool): Iterable<TemplateProblem> {
  const { disk } = pool;
  const type = disk.type ?? defaultDiskType;
  const largest = largestRootGb.get(type);
  if (largest === undefined) {
    yield {
      path: ['disk', 'type'],
      message: `${type} is not a type for a root disk. Choose from: ${[...largestRootGb.keys()].join(', ')}.`,
    };
  } else if (disk.sizeGb !== null && disk.sizeGb > largest) {
    yield { path: ['disk'], message: `A ${type} disk holds at most ${largest} GB. Choose a smaller size.` };
  }
  const { disk_iops: iops } = readPoolSettings(pool);
  if (iops === undefined && largestProvisionedGb.has(type))
    yield { path: ['disk', 'type'], message: `An ${type} disk needs an IOPS value. Add disk_iops to the pool.` };
  else if (iops !== undefined && (type === 'gp2' || type === 'standard'))
    yield { path: ['disk_iops'], message: `A ${type} disk has no IOPS to set. Choose gp3, io1 or io2, or remove it.` };
  const message = faultOfIops(pool, disk.sizeGb);
  if (message) yield { path: ['disk_iops'], message };
}

/** A disk with no size of its own has its image's, which only `resolve` knows. */
export function faultOfIops(pool: Pool, sizeGb: number | null): string | null {
  const type = pool.disk.type ?? defaultDiskType;
  const [{ disk_iops: iops }, range] = [readPoolSettings(pool), iopsRanges.get(type)];
  if (iops === undefined || !range) return null;
  const { least, most, perGb } = range;
  if (iops < least || iops > most)
    return `A disk of type ${type} has ${least} to ${most} IOPS, not ${iops}. Change disk_iops or the type.`;
  if (sizeGb === null || iops <= Math.max(least, sizeGb * perGb)) return null;
  return `A disk of type ${type} has at most ${perGb} IOPS for each GB, and this one has ${sizeGb} GB. Lower disk_iops, or make the disk ${Math.ceil(iops / perGb)} GB or more.`;
}
