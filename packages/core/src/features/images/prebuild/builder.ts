import { type Cluster, withImagesPinned } from '../../../model/cluster.ts';
import type { NewImage } from '../../../model/image.ts';
import type { Draft } from '../../../model/plan.ts';
import { holdsSecret } from '../../../model/secrets.ts';
import type { Pool, Template } from '../../../model/template.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { withPmixOf } from '../../setup/index.ts';
import { lockNameOf } from '../names.ts';
import { builderTemplate } from '../plan/builder.ts';
import type { PoolImage, Recipe } from '../schemas.ts';

export const roles: Recipe = { kind: 'roles' };

export interface Build {
  pool: string;
  image: NewImage;
  /** The builder's record. Each attempt gives it an id of its own. */
  cluster: Cluster;
}

/** The pools with `prebuild`, as their builders have them: with the base's id as the image, and with no secret. */
export function poolsToBuild(cluster: Cluster): Pool[] {
  return withImagesPinned(cluster.template, cluster)
    .pools.filter(({ prebuild }) => prebuild)
    .map((pool) => withPmixOf(cluster.template, withoutSecrets(pool)));
}

/** Ansible's own variables stay, since it may need them to log in, and they are not written to the builder. */
function withoutSecrets({ vars, secretVars = {}, ...pool }: Pool): Pool {
  const isForAnsible = (name: string): boolean => name.startsWith('ansible_');
  const plain = Object.entries(vars).filter(([name, value]) => isForAnsible(name) || !holdsSecret(name, value));
  const secret = Object.entries(secretVars).filter(([name]) => isForAnsible(name));
  return {
    ...pool,
    vars: Object.fromEntries(plain),
    ...(secret.length > 0 && { secretVars: Object.fromEntries(secret) }),
  };
}

export function templateToBuild({ template, cloud }: Cluster, pool: Pool): Template {
  return builderTemplate(template, pool, roles, definitionOf(cloud.provider).features);
}

export function builderNameOf({ cloud, account }: Cluster, { name }: Pick<NewImage, 'name'>): string {
  return lockNameOf(name, cloud, account);
}

export function poolImagesOf({ stages }: Pick<Draft, 'stages'>): PoolImage[] {
  return stages.flat().flatMap((step) => (step.kind === 'prebuild' ? step.images : []));
}

/** A step holds no copy of the template, which would outlast the scrubbing of a destroyed cluster's plans. */
export function buildsOf({ cluster: owner, stages }: Pick<Draft, 'cluster' | 'stages'>): Build[] {
  return poolImagesOf({ stages }).flatMap(({ pool, image, builder }): Build[] => {
    const like = poolsToBuild(owner).find(({ name }) => name === pool);
    if (!builder || !like) return [];
    const { cloud, account, publicKey, createdAt } = owner;
    const cluster = {
      id: image.key,
      name: builderNameOf(owner, image),
      cloud,
      account,
      template: templateToBuild(owner, like),
      ...builder,
      publicKey,
      wanted: [{ pool, number: 1 }],
      builds: image.name,
      createdAt,
      lastOperation: null,
    };
    return [{ pool, image, cluster }];
  });
}
