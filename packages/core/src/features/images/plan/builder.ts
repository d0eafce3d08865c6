import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { Features } from '../../../cloud/features.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { gatewayPool } from '../../../model/gateway.ts';
import type { Draft, Step } from '../../../model/plan.ts';
import { narrows } from '../../../model/setup.ts';
import { gatewayOf, type Network, type Pool, type Template, withoutGateway } from '../../../model/template.ts';
import { describeNetwork, withPmixOf } from '../../setup/index.ts';
import type { Recipe } from '../schemas.ts';
import { type ImageJob, planMaking } from './image.ts';

const mostBakedCharacters = 200;

export const buildAllowanceMs = 3_600_000;

export function isGateway(template: Template, pool: Pool): boolean {
  return pool.name === gatewayPool && gatewayOf(template) !== undefined;
}

/** A template of one node like the pool's, with nothing that only a lasting node needs. */
export function builderTemplate(template: Template, pool: Pool, recipe: Recipe, features: Features): Template {
  const { volumes: _, drain: __, prebuild: _prebuild, secretVars, ...lasting } = withPmixOf(template, pool);
  const { autoscale: _autoscale, repair: _repair, schedule: _schedule, spotFallback: _fallback, ...placed } = lasting;
  // It must not use up a reservation, and AWS refuses several EFAs beside a public address.
  const { reservation: _reservation, fabric: _fabric, ...kept } = placed;
  const { sshTo: ___, ...access } = template.access ?? {};
  const { elasticluster, playbook: ____, extraArgs = [], ...setup } = template.setup ?? {};
  const builder: Pool = {
    ...kept,
    ...((recipe.kind === 'roles' || recipe.kind === 'playbook') && secretVars && { secretVars }),
    name: isGateway(template, pool) ? 'builder' : pool.name,
    count: 1,
    required: null,
    min: 0,
    max: null,
    publicIp: isPublic(template, pool, features),
    spot: false,
    userData: null,
  };
  return {
    name: template.name,
    cloud: template.cloud,
    login: template.login,
    network: bareNetwork(template.network, features),
    pools: [builder],
    access,
    setup: {
      ...setup,
      // An image of which only a part was installed would still say that all is.
      extraArgs: narrows(extraArgs) || elasticluster ? [] : extraArgs,
      ...(recipe.kind === 'playbook' && { playbook: recipe.file }),
    },
  };
}

export function requireReachable({ name, network, pools }: Template, { sshFrom, hostOnly }: Features): void {
  const isClosed = sshFrom && !hostOnly && network.kind === 'own' && network.sshFrom.length === 0;
  if (isClosed && pools.some(({ publicIp }) => publicIp))
    throw new MusterError(
      'config',
      `${name}: network.ssh_from is empty, so the builder could not be reached. Add the range that you connect from.`,
    );
}

function bareNetwork(network: Network, { hostOnly }: Features): Network {
  const bare = withoutGateway(network);
  return bare.kind === 'own' ? { ...bare, nat: hostOnly === true && bare.nat } : bare;
}

/** The builder has no other node to be reached through, and no NAT gateway to fetch packages through. */
function isPublic({ network, pools, access }: Template, pool: Pool, features: Features): boolean {
  if (features.publicAddress === null) return false;
  const [anyPublic, hasProxy] = [pools.some(({ publicIp }) => publicIp), access?.proxyCommand !== undefined];
  if (network.kind === 'existing') return pool.publicIp || (anyPublic && !hasProxy);
  return anyPublic || !hasProxy || (network.nat && features.nat);
}

/** What the image will hold: what its base does, and what Muster's own recipes add. */
export function bakedBy(recipe: Recipe, { template, resolution }: Pick<Cluster, 'template' | 'resolution'>): string[] {
  const { groups = [], vars = {} } = template.pools[0] ?? {};
  // Whether chrony is installed is up to that variable.
  const own = [...('time_sync' in vars ? [] : ['common']), ...groups.filter((group) => group !== 'common')];
  const added = recipe.kind === 'roles' ? own : recipe.kind === 'gateway' ? ['gateway'] : [];
  const all = [...new Set([...added, ...(resolution.pools[0]?.baked ?? [])])];
  return all.filter((_, index) => all.slice(0, index + 1).join(',').length <= mostBakedCharacters);
}

export function planBuild(making: ImageJob, recipe: Recipe, simulated: boolean, notes: string[]): Draft {
  const { cluster, image } = making;
  const [pool] = cluster.template.pools;
  if (!pool) throw new MusterError('internal', 'A builder has no pool.');
  const node = { pool: pool.name, number: 1 };
  // A simulated node's address may be somebody's real one.
  const baking: Step[][] = simulated ? [] : [[{ kind: 'bake', recipe }]];
  const work = 'file' in recipe ? `run ${recipe.file}` : `install ${image.baked.join(', ') || 'the basics'}`;
  return planMaking(
    { ...making, cluster: { ...cluster, wanted: [node], builds: image.name } },
    {
      stages: [
        [{ kind: 'prepare' }],
        [{ kind: 'launch', pool: pool.name, numbers: [1], required: 1 }],
        ...baking,
        [{ kind: 'power', action: 'off', nodes: [{ ...node, id: null }] }],
        [{ kind: 'captureImage', image }],
      ],
      changes: [
        describeNetwork(cluster),
        {
          effect: 'add',
          subject: 'builder',
          text: `start one ${pool.publicIp ? 'public' : 'private'} ${pool.sizes[0]} from ${pool.image}`,
        },
        { effect: 'add', subject: image.name, text: printable(`${work}, clean the builder, and capture it`) },
      ],
      notes: [
        `The builder, ${cluster.name}, is removed at the end with all that was made for it, whatever happens.`,
        ...(simulated ? ['Nothing is run on a simulated builder.'] : []),
        ...notes,
      ],
      allowanceMs: buildAllowanceMs,
    },
  );
}
