import { resolve } from 'node:path';
import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import { builtInGroups } from '../../../config/built-in.ts';
import type { Handler, Input, Result } from '../../../engine/commands/command.ts';
import { lineOf } from '../../../engine/commands/line.ts';
import { offered } from '../../../engine/commands/results.ts';
import { findTemplate, preflight } from '../../../engine/plan/preflight.ts';
import type { Session } from '../../../engine/session.ts';
import { noSuchPool } from '../../../model/target.ts';
import type { Pool, Template } from '../../../model/template.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { checkBake, isWindows, unknownGroups } from '../../setup/index.ts';
import { settleSizes } from '../../sizes/index.ts';
import { readScript } from '../bake/script.ts';
import { requireImageName } from '../names.ts';
import { bakedBy, builderTemplate, isGateway, planBuild, requireReachable } from '../plan/builder.ts';
import type { Recipe } from '../schemas.ts';
import { openSite, proposeMaking } from './site.ts';
import { sweeping } from './sweeping.ts';

const ofTemplates = ['template', 'pool', 'playbook', 'script'];
const ofKickstarts = ['kickstart', 'iso', 'cloud', 'disk', 'memory'];

export const build: Handler = sweeping(async (session, input) => {
  const [name = ''] = input.args;
  requireImageName(name);
  const [one, other] = [ofTemplates, ofKickstarts].map((flags) => flags.find((flag) => input.values.has(flag)));
  if (one && other) {
    const fix = other === 'cloud' ? 'A template names its cloud.' : 'Build from a template, or from a kickstart.';
    throw new MusterError('usage', `--${one} and --${other} do not go together. ${fix}`);
  }
  const command = lineOf('image build', input, [...ofTemplates, ...ofKickstarts]);
  if (input.values.has('template')) return fromTemplate(session, input, name, command);
  if (input.values.has('kickstart') && input.values.has('iso'))
    return (await import('./kickstart.ts')).fromKickstart(session, input, name, command);
  throw new MusterError('usage', 'Say what to build from: --template TEMPLATE, or --kickstart FILE and --iso FILE.');
});

async function fromTemplate(session: Session, input: Input, name: string, command: string): Promise<Result> {
  const { template: whole, cloud } = findTemplate(session.config(), input.values.get('template') ?? '');
  const { simulated, features } = definitionOf(cloud.provider);
  const site = await openSite(session, cloud, name);
  const pool = choosePool(whole, input.values.get('pool'));
  requireOtherBase(whole, pool, name);
  const recipe = recipeOf(whole, pool, input);
  const { template, notes: onSize } = await settleSizes(session, cloud, builderTemplate(whole, pool, recipe, features));
  requireReachable(template, features);
  const checks = await checkBake(template, recipe, { features, simulated }, session.config().secrets);
  const { notes, ...checked } = await preflight(session, cloud, template);
  const { adoptedFrom: _, ...bare } = site.cluster;
  const cluster = { ...bare, template, ...checked, createdBy: session.actor };
  return offered(
    await proposeMaking(session, { ...site, cluster }, { name, command, baked: bakedBy(recipe, cluster) }, (making) =>
      planBuild(making, recipe, simulated, [...onSize, ...notes, ...checks]),
    ),
  );
}

function choosePool({ name, pools }: Template, wanted: string | undefined): Pool {
  const names = pools.map((pool) => pool.name);
  const pool = pools.find((candidate) => (wanted === undefined ? pools.length === 1 : candidate.name === wanted));
  if (pool) return pool;
  if (wanted !== undefined) throw noSuchPool(name, wanted, names);
  throw new MusterError(
    'usage',
    `Say which pool of ${name} to build for, with --pool. It has: ${names.join(', ') || 'none'}.`,
  );
}

function requireOtherBase(template: Template, pool: Pool, name: string): void {
  if (pool.image.toLowerCase() !== name.toLowerCase()) return;
  throw new MusterError(
    'config',
    `${template.name}: the pool ${pool.name} says \`image: ${pool.image}\`, and an image cannot be built from itself. Choose another name, or have the pool name the image to start from until ${name} is built.`,
  );
}

function recipeOf(template: Template, pool: Pool, { values }: Input): Recipe {
  const [playbook, script] = [values.get('playbook'), values.get('script')];
  if (playbook !== undefined && script !== undefined)
    throw new MusterError('usage', '--playbook and --script do not go together. Have one of them run the other.');
  if (isWindows(pool.image))
    throw new MusterError('refused', `${pool.name} runs Windows, and Muster can clean only Linux for an image.`);
  if (playbook !== undefined) return { kind: 'playbook', file: resolve(playbook) };
  if (script !== undefined) {
    readScript(script);
    return { kind: 'script', file: resolve(script) };
  }
  if (isGateway(template, pool)) return { kind: 'gateway' };
  const faults =
    template.setup?.playbook === undefined
      ? unknownGroups([pool], builtInGroups())
      : ['It has a custom playbook, so Muster cannot tell which of its tasks only install.'];
  if (faults.length === 0) return { kind: 'roles' };
  const fix = 'Say what to run, with --playbook or --script.';
  throw new MusterError('config', printable(`${template.name}: ${faults.join('\n')} ${fix}`));
}
