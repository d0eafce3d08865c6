import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { defined } from '../base/defined.ts';
import { suggest } from '../base/suggest.ts';
import { text, userName } from '../cloud/config/values.ts';
import type { ProviderDefinition } from '../cloud/definition.ts';
import { reviewFor } from '../cloud/support.ts';
import { gatewayPool } from '../model/gateway.ts';
import { mostNodes, poolNames } from '../model/names.ts';
import type { Pool, Template } from '../model/template.ts';
import { anyPool } from '../providers/registry.ts';
import { checkAutoscale } from './autoscale.ts';
import { readBudget } from './budget.ts';
import { readExpires } from './expires.ts';
import { checkFilesystems, readFilesystems } from './filesystems.ts';
import { asGatewayPool, gatewayDefaults } from './gateway.ts';
import { readIdleOff } from './idle-off.ts';
import { readNetwork } from './network.ts';
import { readPool, secretVars, tags, vars } from './pool.ts';
import { publicKeysFrom } from './public-keys.ts';
import { readSchedule } from './schedule.ts';
import { checkScheduledCounts } from './scheduled-counts.ts';
import type { KeyProblem, Section } from './section.ts';
import { readAccess, readSetup } from './setup.ts';

export interface TemplateContext {
  /** Every cloud in the file, broken ones too, with its provider if that much is known. */
  clouds: Map<string, { provider: ProviderDefinition | undefined; sound: boolean }>;
  /** What relative paths start from. */
  folder: string;
  /** Each file of keys that is read is added to this. */
  keyFiles: string[];
  /** If it is given, what a provider would refuse goes here, and costs no template its place. */
  providerProblems: KeyProblem[] | undefined;
}

// A key pasted in place of its path must not be echoed in the error.
const keyPath = text.refine(
  (value) => !/^-----|^ssh-\S+ |\n/.test(value),
  'This must be the path of the private key, such as ~/.ssh/id_ed25519, and not the key itself.',
);

export function readTemplate(name: string, section: Section, templateContext: TemplateContext): Template | undefined {
  const { clouds, folder } = templateContext;
  const cloudName = section.required('cloud', text, [...clouds.keys()][0] ?? 'NAME');
  const cloud = cloudName === undefined ? undefined : clouds.get(cloudName);
  if (cloudName !== undefined && !cloud) {
    section.report(['cloud'], `There is no cloud named ${cloudName}. ${suggest(cloudName, [...clouds.keys()])}`);
  }
  if (cloud && !cloud.sound)
    section.report(['cloud'], `The cloud ${cloudName} has errors. Fix those to use this template.`);

  const hasGateway = section.holdsKeys('network') && section.section('network').has('gateway');
  const pools = readPools(section, cloud?.provider, folder, hasGateway);
  const loginSection = section.section('login');
  const access = readAccess([section, loginSection], pools);
  const login = section.has('login') ? readLogin(loginSection, templateContext) : null;
  if (hasGateway && !section.has('login'))
    section.report(
      ['login'],
      'Muster configures a gateway over SSH, so it needs a login. Add `login: {user: ubuntu, key: ~/.ssh/id_ed25519}`.',
    );
  const setup = section.has('setup') ? readSetup(section.section('setup'), folder) : undefined;
  const schedule = readSchedule(section) ?? undefined;
  const budget = readBudget(section);
  const nodes = pools.reduce((sum, pool) => sum + pool.count, 0);
  if (nodes > mostNodes) section.report(['pools'], `A cluster holds at most ${mostNodes} nodes. Lower the counts.`);
  const network = readNetwork(section.section('network'), nodes);
  const expires = readExpires(section);
  const idleOffMs = readIdleOff(section, cloud?.provider?.simulated ?? true);
  const filesystems = readFilesystems(section);
  section.close();

  if (cloudName === undefined || !network) return undefined;
  const template = {
    name,
    cloud: cloudName,
    login,
    network,
    pools,
    ...defined({ access, setup, budget, expires, schedule, idleOffMs, filesystems }),
  };
  checkScheduledCounts(template, section);
  checkFilesystems(template, section, cloud?.provider?.simulated ?? true);
  const providerProblems = (cloud?.provider ? reviewFor(cloud.provider, template) : []).map(({ path, message }) => {
    // What a pool inherits is fixed where it was written.
    const [, pool = '', key = ''] = path;
    const inherited =
      path[0] === 'pools' && section.keys().includes(key) && !section.section('pools').section(pool).has(key);
    return { path: inherited ? path.slice(2) : path, message };
  });
  for (const { path, message } of new Map(
    providerProblems.map((problem) => [JSON.stringify(problem), problem]),
  ).values()) {
    if (templateContext.providerProblems)
      templateContext.providerProblems.push({ path: ['templates', name, ...path], message });
    else section.report(path, message);
  }
  return template;
}

function readLogin(section: Section, { folder, keyFiles }: TemplateContext): Template['login'] {
  const user = section.required('user', userName, 'ubuntu');
  const key = section.required('key', keyPath, '~/.ssh/id_ed25519');
  const publicKey = section.optional('public_key', keyPath);
  const publicKeys = section.optional('public_keys', publicKeysFrom(folder, keyFiles));
  section.close();
  if (user === undefined || key === undefined) return null;
  const whole = (path: string): string =>
    resolve(
      folder,
      path.replace(/^~(?=\/)/, () => homedir()),
    );
  return {
    user,
    key: whole(key.replace(/\.pub$/, '')),
    ...defined({ publicKey: publicKey && whole(publicKey), publicKeys }),
  };
}

function readPools(
  template: Section,
  provider: ProviderDefinition | undefined,
  folder: string,
  hasGateway: boolean,
): Pool[] {
  const inherited = {
    folder,
    hasImage: template.has('image'),
    image: template.optional('image', text),
    tags: template.optional('tags', tags) ?? {},
    vars: template.optional('vars', vars) ?? {},
    secretVars: template.optional('secret_vars', secretVars),
  };
  const section = template.section('pools');
  if (section.keys().length === 0 && !section.faulty && !hasGateway)
    template.missing('pools', '{compute: {count: 1, size: small}}');
  const pools: Pool[] = [];
  const read = (name: string, entry: Section): void => {
    const isGateway = hasGateway && name === gatewayPool;
    const pool = readPool(name, entry, inherited, provider ?? anyPool, isGateway ? gatewayDefaults : {});
    if (pool) checkAutoscale(pool, entry, { isGateway, simulated: provider?.simulated ?? true });
    if (pool) pools.push(isGateway ? asGatewayPool(pool, entry) : pool);
  };
  section.named(poolNames, read);
  if (hasGateway && !section.keys().includes(gatewayPool)) read(gatewayPool, section.section(gatewayPool));
  return pools;
}
