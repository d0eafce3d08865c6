import { MusterError } from '../../../base/errors.ts';
import { baseOf, type Cluster } from '../../../model/cluster.ts';
import { nameOf } from '../../../model/names.ts';
import type { Pool, Template } from '../../../model/template.ts';
import { listOfferings } from '../offerings.ts';
import type { AwsSession } from '../session.ts';
import { typeOf } from '../sizes.ts';

/** An AMI has one architecture, so a pool that leaves its own goes back from the pinned image to the image's name. */
export async function acrossArchitectures(
  session: AwsSession,
  cluster: Cluster,
  template: Template,
): Promise<Template> {
  const before = (pool: Pool): Pool | undefined => cluster.template.pools.find(({ name }) => name === pool.name);
  const resized = template.pools.filter((pool) => (before(pool) ?? pool).sizes.join() !== pool.sizes.join());
  if (resized.length === 0) return template;
  const offerings = await listOfferings(session, [...cluster.template.pools, ...resized]);
  const runs = ({ sizes }: Pool): string[] => sizes.flatMap((size) => offerings.architecturesOf(typeOf(size)) ?? []);
  const pools = template.pools.map((pool) => {
    const old = before(pool);
    if (!old || runs(pool).length === 0 || runs(old).some((name) => runs(pool).includes(name))) return pool;
    // A rebuild would find this out only when the old machine had gone.
    const stranded = cluster.wanted.find((node) => node.pool === pool.name && node.sized);
    if (stranded) {
      throw new MusterError(
        'invalid',
        `${pool.name} cannot change its architecture while ${nameOf(stranded)} has a size of its own. Give that node the pool's present size with \`muster set\`, or remove it.`,
      );
    }
    const isPinned = cluster.resolution.pools.some((one) => one.name === pool.name && baseOf(one) === pool.image);
    return isPinned ? { ...pool, image: old.image } : pool;
  });
  return { ...template, pools };
}
