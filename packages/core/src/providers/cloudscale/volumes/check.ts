import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { Volumes } from '../../../cloud/volumes.ts';
import type { Volume } from '../../../model/volume.ts';

export const defaultType = 'ssd';

/** By type, in GB. */
const sizeSteps = new Map([
  ['ssd', 1],
  ['bulk', 100],
]);

export function check({ sizeGb, type, device }: Parameters<Volumes['check']>[0], of?: Pick<Volume, 'type'>): void {
  if (device !== undefined)
    throw new MusterError(
      'invalid',
      'cloudscale.ch does not let you choose a device. Leave out --device, and find the volume by its id in /dev/disk/by-id.',
    );
  const kind = type?.toLowerCase() ?? of?.type ?? defaultType;
  const step = sizeSteps.get(kind);
  if (type && step === undefined)
    throw new MusterError(
      'invalid',
      `cloudscale.ch has no volume type ${printable(type)}. Choose ${[...sizeSteps.keys()].join(' or ')}.`,
    );
  if (sizeGb !== undefined && step !== undefined && sizeGb % step !== 0)
    throw new MusterError(
      'invalid',
      `A ${kind} volume comes in steps of ${step} GB, and ${sizeGb} is not one. Choose ${Math.ceil(sizeGb / step) * step}.`,
    );
}
