import type { Findings } from '../../../cloud/findings.ts';
import { optionalLook } from '../../../cloud/optional-look.ts';
import { type Caveat, roomIn, roomInAny, type SizeOffer, type Sizing, spotnessOf } from '../../../cloud/sizing.ts';
import type { Pool } from '../../../model/template.ts';
import { isSame } from '../ids.ts';
import { boots } from '../image-fit.ts';
import { findImage } from '../images.ts';
import { listImages } from '../imaging/listing.ts';
import { faultOfOwn, findOwn, mayBeOwn } from '../imaging/lookup.ts';
import { listOfferings, type Offering, quotaSizeOf, shapeOf, unmetNeeds } from '../offerings.ts';
import { machinePrices } from '../pricing/capability.ts';
import type { AzureSession } from '../session.ts';
import { quotaKey, readUsages, type Usages } from '../usages.ts';
import { gpusOf } from './gpus.ts';

export function openSizing(session: AzureSession): Sizing {
  let offerings: Promise<Offering[]> | undefined;
  let usages: Promise<Usages> | undefined;
  return {
    prices: (asking) => machinePrices(session, asking),
    async list(query) {
      const findings: Findings = { faults: [], notes: [] };
      const [all, left, suits] = await Promise.all([
        (offerings ??= session.attempt('list the VM sizes', listOfferings(session))),
        optionalLook(
          findings,
          { subject: 'The vCPU quota', permission: 'Microsoft.Compute/locations/usages/read' },
          (usages ??= session.attempt('read the quotas', readUsages(session, 'Compute'))),
        ),
        query.target && session.attempt('look up the image', suitabilityFor(session, query.target.pool)),
      ]);
      const offers = all
        .filter((offering) => !offering.isWithheld && (suits?.(offering) ?? true))
        .map((offering) => ({
          ...toOffer(offering),
          room: roomInAny(spotnessOf(query).map((spot) => roomFor(offering, spot, left))),
        }));
      return { offers: offers.filter(({ cpus, memoryMb }) => cpus > 0 && memoryMb > 0), notes: findings.notes };
    },
  };
}

/** Spot VMs have one quota of their own, for all families. */
function roomFor(offering: Offering, spot: boolean, usages: Usages | undefined): number | null {
  const { family, cpus } = quotaSizeOf(offering);
  const quotas = spot ? ['lowPriorityCores'] : ['cores', family];
  return roomIn(quotas.map((name) => [usages?.get(quotaKey(name))?.left, cpus]));
}

async function suitabilityFor(session: AzureSession, pool: Pool): Promise<(offering: Offering) => boolean> {
  const { found: own, fault } = mayBeOwn(pool.image) ? findOwn(pool.image, await listImages(session)) : {};
  const found = await Promise.all(
    (fault ? [] : (['x64', 'arm64'] as const)).map((name) => findImage(session, own?.id ?? pool.image, name)),
  );
  const images = found.filter((image) => image !== undefined);
  // An image that is not found is for `resolve` to report.
  return (offering) =>
    unmetNeeds(pool, offering).length === 0 &&
    (images.length === 0 ||
      images.some((image) => boots(image, offering) && !(own && faultOfOwn(own, image.hasNvme, pool, [offering]))));
}

function toOffer(offering: Offering): SizeOffer {
  const { name, architecture, zones, capability } = offering;
  const { cpus, memoryMb, gpus: count } = shapeOf(offering);
  const graphics = gpusOf(name, cpus, count);
  return {
    type: name,
    cpus,
    memoryMb,
    gpus: graphics?.gpus ?? null,
    architecture: architecture === 'arm64' ? 'arm64' : 'x86_64',
    localNvmeGb: Math.round(Number(capability('NvmeDiskSizeInMiB') ?? 0) / 1024),
    fabric: isSame(capability('RdmaEnabled'), 'true'),
    spot: !isSame(capability('LowPriorityCapable'), 'false'),
    zones,
    caveat: caveatOf(offering, graphics),
    room: null,
  };
}

function caveatOf({ name, capability }: Offering, graphics: ReturnType<typeof gpusOf>): Caveat | null {
  const series = /^Standard_([A-Z]+)/.exec(name)?.[1] ?? 'A';
  const version = Number(/_v(\d+)/i.exec(name)?.[1] ?? 1);
  if (capability('ConfidentialComputingType') || /^(DC|EC|NCC|NP|NM|PB)$/.test(series)) return 'specialized';
  if (graphics?.isPartial) return 'partial-gpu';
  if (series === 'B') return 'burstable';
  const isOld =
    /^(A|GS?)$/.test(series) ||
    (/^(DS?|E)$/.test(series) && version <= 3) ||
    (/^(F|L|H|N[CDV])$/.test(series) && version === 1) ||
    /_Promo$/i.test(name);
  return isOld || graphics?.isOld ? 'previous-generation' : null;
}
