import { parseCidr } from '../../base/cidr.ts';
import { nearest, suggest } from '../../base/suggest.ts';
import type { TemplateProblem } from '../../cloud/definition.ts';
import { within } from '../../cloud/findings.ts';
import { reviewKeyTypes, reviewLaunchKeys } from '../../cloud/launch-keys.ts';
import { reviewTags, reviewUserData } from '../../cloud/pool-limits.ts';
import { isWidelyAccepted } from '../../model/login-keys.ts';
import { isName } from '../../model/names.ts';
import { genericSizes, type Network, type Pool, type Template } from '../../model/template.ts';
import { reviewFilesystems } from './filesystems/check.ts';
import { isIdOf, isSame } from './ids.ts';
import { isGalleryImage, namedImages, parseMarketplaceImage } from './image-names.ts';
import { faultOfUser } from './login.ts';
import { withoutOverlaps } from './network/ranges.ts';
import { reviewPlacement } from './placement/review.ts';
import { looksLikeType, typeOf } from './sizes.ts';
import { faultOfTag, mostNodeTags } from './tag-rules.ts';

const mostUserDataBytes = 65_535;
const mostSshRanges = 4000;
const smallestPrefix = 29;
const largestDiskGb = 4095;
// Ultra and Premium v2 disks cannot be booted from.
export const diskTypes = ['StandardSSD_LRS', 'StandardSSD_ZRS', 'Premium_LRS', 'Premium_ZRS', 'Standard_LRS'];

/** In Azure's own spelling. Undefined if it is no type for a root disk. */
export function diskTypeOf({ disk }: Pool): string | undefined {
  return diskTypes.find((type) => isSame(type, disk.type ?? diskTypes[0]));
}

export function review(template: Template): TemplateProblem[] {
  const { network, pools, login } = template;
  const installed = login?.publicKeys?.filter(isWidelyAccepted);
  const ofUser = (path: string[], user: string | undefined): TemplateProblem[] => {
    const message = user !== undefined && faultOfUser(user);
    return message ? [{ path: [...path, 'user'], message }] : [];
  };
  return [
    ...ofUser(['login'], login?.user),
    ...reviewKeyTypes(template, 'Azure'),
    ...reviewLaunchKeys(template, { cloud: 'Azure', mostBytes: mostUserDataBytes, installed }),
    ...pools.flatMap(({ name, user }) => ofUser(['pools', name], user)),
    ...within(['network'], reviewNetwork(network)),
    ...reviewFilesystems(template),
    ...pools.flatMap((pool) =>
      within(
        ['pools', pool.name],
        [
          ...reviewPool(pool),
          ...reviewDisk(pool),
          ...reviewPlacement(pool, template),
          ...reviewTags(pool, 'Azure', mostNodeTags, faultOfTag),
        ],
      ),
    ),
  ];
}

function* reviewNetwork(network: Network): Iterable<TemplateProblem> {
  if (withoutOverlaps(network.sshFrom).length > mostSshRanges)
    yield {
      path: ['ssh_from'],
      message: `A security group allows at most ${mostSshRanges} ranges. Merge some into wider ones.`,
    };
  if (network.kind === 'own') {
    if ((parseCidr(network.subnet)?.bits ?? 0) > smallestPrefix)
      yield {
        path: ['subnet'],
        message: `${network.subnet} is too small for Azure. Choose a /${smallestPrefix} or larger.`,
      };
    return;
  }
  if (network.ids.length > 1)
    yield { path: ['existing'], message: 'A subnet spans all zones on Azure, so a cluster joins only one. Name one.' };
  for (const id of network.ids.filter((text) => !isIdOf('Microsoft.Network/virtualNetworks/subnets', text))) {
    yield {
      path: ['existing'],
      message: `${id} is not a subnet's id. Write it like /subscriptions/ID/resourceGroups/GROUP/providers/Microsoft.Network/virtualNetworks/NETWORK/subnets/SUBNET.`,
    };
  }
}

function* reviewPool(pool: Pool): Iterable<TemplateProblem> {
  for (const size of pool.sizes.filter((text) => !looksLikeType(typeOf(text)))) {
    const meant = /^[A-Z]+\d\w*$/.test(size) ? `Standard_${size}` : nearest(size, genericSizes);
    const fix = meant
      ? `Did you mean ${meant}?`
      : `Write ${genericSizes.join(', ')}, or a VM size such as Standard_D2s_v5.`;
    yield { path: ['size'], message: `${size} is not a size. ${fix}` };
  }
  const { image } = pool;
  if (!namedImages.has(image) && !parseMarketplaceImage(image) && !isGalleryImage(image) && !isName(image)) {
    const fix = /[/:]/.test(image)
      ? 'Write it like Debian/debian-12/12-gen2/latest.'
      : suggest(image, [...namedImages.keys()]);
    yield {
      path: ['image'],
      message: `${image} is not publisher/offer/sku/version, a gallery image's id or a known name. ${fix}`,
    };
  }
  yield* reviewUserData(pool, 'Azure', mostUserDataBytes);
}

function* reviewDisk(pool: Pool): Iterable<TemplateProblem> {
  const { type, sizeGb } = pool.disk;
  if (!diskTypeOf(pool))
    yield {
      path: ['disk', 'type'],
      message: `${type} is not a type for a root disk. Choose from: ${diskTypes.join(', ')}.`,
    };
  if (sizeGb !== null && sizeGb > largestDiskGb)
    yield { path: ['disk'], message: `A root disk holds at most ${largestDiskGb} GB. Choose a smaller size.` };
}
