import { isWishText } from '../model/size-wish.ts';
import type { Pool, Template } from '../model/template.ts';
import type { ProviderDefinition, TemplateProblem } from './definition.ts';
import type { Features } from './features.ts';
import { within } from './findings.ts';

/** What a provider would refuse in a template, as far as can be told without asking its cloud. */
export function reviewFor(definition: ProviderDefinition, template: Template): TemplateProblem[] {
  const { features } = definition;
  return [
    ...template.pools.flatMap((pool) => within(['pools', pool.name], unsupportedIn(pool, features))),
    ...unsupportedFilesystems(template, features),
    ...definition.review({ ...template, pools: template.pools.map(withoutWishes) }),
  ];
}

/** No provider knows of wishes, so a generic size stands in for one that is not settled yet. */
function withoutWishes(pool: Pool): Pool {
  return pool.wishedSizes ? { ...pool, sizes: pool.sizes.map((size) => (isWishText(size) ? 'small' : size)) } : pool;
}

function* unsupportedIn(pool: Pool, features: Features): Iterable<TemplateProblem> {
  const asked = [
    ['zones', pool.zones, features.spreading, 'spread a pool over zones'],
    ['reservation', pool.reservation, features.reservations, 'use reserved capacity'],
    ['fabric', pool.fabric, features.fabric, 'give a pool a fast network'],
  ] as const;
  for (const [key, value, feature, deed] of asked)
    if (value !== undefined && feature === undefined)
      yield { path: [key], message: `Muster cannot ${deed} on ${features.title}. Remove \`${key}\`.` };
}

function* unsupportedFilesystems({ filesystems = [] }: Template, features: Features): Iterable<TemplateProblem> {
  const fix = 'Name a server that exists, as in `nfs: 10.0.0.5:/export`.';
  for (const { name, origin } of filesystems) {
    if (origin.kind === 'managed' && features.filesystems === undefined)
      yield { path: ['filesystems', name], message: `Muster makes no file systems on ${features.title}. ${fix}` };
    if (origin.kind === 'lustre' && features.lustre === undefined)
      yield { path: ['filesystems', name, 'lustre'], message: `Muster finds no Lustre on ${features.title}. ${fix}` };
  }
}
