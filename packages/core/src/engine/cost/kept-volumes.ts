import { type Fault, toFault } from '../../base/errors.ts';
import { listed } from '../../base/wording.ts';
import type { Rate } from '../../model/money.ts';
import type { Cloud } from '../../model/template.ts';
import { isOwnVolume, type Volume } from '../../model/volume.ts';
import type { Session } from '../session.ts';
import { rateOfItems } from './estimate.ts';
import { volumeItem } from './items.ts';
import { formerClusters, leftFilesystems, wasIn } from './ledger/kept.ts';
import { askPrices } from './prices/fetch.ts';
import { pricesOf } from './prices/lookup.ts';

/** Those that one destroyed cluster left. */
export interface KeptVolumes {
  cluster: string;
  clusterId: string;
  cloud: string;
  volumes: Volume[];
  rate: Rate;
}

export interface KeptListing {
  kept: KeptVolumes[];
  errors: (Fault & { cloud: string })[];
}

/** It asks only those of these clouds in which the store knows of some. */
export async function listKeptVolumes(session: Session, clouds: readonly Cloud[]): Promise<KeptListing> {
  const seen = (await formerClusters(session.store)).filter(({ name }) => session.sees(name));
  const listings = await Promise.all(
    clouds.map(async (cloud): Promise<KeptListing> => {
      const formers = seen.filter((former) => wasIn(former, cloud));
      if (formers.length === 0) return { kept: [], errors: [] };
      try {
        const all = await (await session.clouds.volumes(cloud, formers.some(leftFilesystems))).list();
        const found = formers.flatMap((former) => {
          const volumes = all.filter((volume) => isOwnVolume(volume, former));
          return volumes.length > 0 ? { cluster: former.name, clusterId: former.id, cloud: cloud.name, volumes } : [];
        });
        await askPrices(
          session,
          cloud,
          found.flatMap(({ volumes }) => volumes.map((one) => volumeItem(one).good)),
        );
        const priceOf = await pricesOf(session, cloud);
        const kept = found.map((one) => ({ ...one, rate: rateOfItems(one.volumes.map(volumeItem), [], priceOf) }));
        return { kept, errors: [] };
      } catch (error) {
        const fault = toFault(error);
        const names = listed([...new Set(formers.map(({ name }) => name))]);
        const message = `The kept volumes of ${names} could not be listed. ${fault.message}`;
        return { kept: [], errors: [{ ...fault, message, cloud: cloud.name }] };
      }
    }),
  );
  return {
    kept: listings.flatMap(({ kept }) => kept).toSorted((a, b) => a.cluster.localeCompare(b.cluster, 'en')),
    errors: listings.flatMap(({ errors }) => errors),
  };
}
