import type { Findings } from '../../../cloud/findings.ts';
import { optionalLook } from '../../../cloud/optional-look.ts';
import { plainOffer, roomIn, type SizeOffer, type SizeQuery, type Sizing } from '../../../cloud/sizing.ts';
import { findImage, listImages } from '../images.ts';
import { readNovaLimits } from '../limits.ts';
import type { OpenStackSession } from '../session.ts';
import { listFlavors, type NovaFlavor, whyUnfit, withExtraSpecs } from '../sizes.ts';
import { gpusOf } from './gpus.ts';

export function openSizing(session: OpenStackSession): Sizing {
  let flavors: Promise<NovaFlavor[]> | undefined;
  return {
    async list({ target }) {
      const findings: Findings = { faults: [], notes: [] };
      const [all, limits, boots] = await Promise.all([
        (flavors ??= session.attempt(
          'list the flavors',
          listFlavors(session).then((listed) => withExtraSpecs(session, listed)),
        )),
        optionalLook(findings, { subject: 'The compute quota' }, session.attempt('read it', readNovaLimits(session))),
        target && session.attempt('look up the image', bootCheckFor(session, target)),
      ]);
      const left = (most: string, used: string): number | undefined =>
        limits?.[most] && limits[most] - (limits[used] ?? 0);
      const offers = all
        .filter((flavor) => boots?.(flavor) ?? true)
        .map((flavor) => ({
          ...toOffer(flavor, all),
          room: roomIn([
            [left('maxTotalInstances', 'totalInstancesUsed'), 1],
            [left('maxTotalCores', 'totalCoresUsed'), flavor.cpus],
            [left('maxTotalRAMSize', 'totalRAMUsed'), flavor.memoryMb],
          ]),
        }));
      return { offers, notes: findings.notes };
    },
  };
}

async function bootCheckFor(
  session: OpenStackSession,
  { pool }: NonNullable<SizeQuery['target']>,
): Promise<(flavor: NovaFlavor) => boolean> {
  const { found: image } = await findImage(session, pool.image, await listImages(session, { status: 'active' }));
  const fromVolume = pool.disk.sizeGb !== null || pool.disk.type !== null;
  return (flavor) => !whyUnfit(flavor, { image, fromVolume });
}

function toOffer(flavor: NovaFlavor, all: readonly NovaFlavor[]): SizeOffer {
  const { id, name, specs, isSpecial } = flavor;
  const graphics = gpusOf(flavor);
  const isArm = specs['trait:HW_ARCH_AARCH64'] === 'required' || specs['capabilities:cpu_arch'] === 'aarch64';
  return {
    ...plainOffer(all.some((other) => other !== flavor && other.name === name) ? id : name, flavor),
    gpus: graphics?.gpus ?? null,
    architecture: isArm ? 'arm64' : null,
    caveat: graphics?.isPartial ? 'partial-gpu' : isSpecial && !graphics ? 'specialized' : null,
  };
}
