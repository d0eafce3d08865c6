import { suggest } from '../../base/suggest.ts';
import { type Dialect, NodeKind } from '../../cloud/config/dialect.ts';
import type { IniSection } from '../../cloud/config/ini.ts';
import { problemAt, type IniTranslation } from '../../cloud/config/ini-translation.ts';
import type { Mapping, IniValue } from '../../cloud/config/ini-value.ts';
import { Stanza } from '../../cloud/config/stanza.ts';
import { adviseOnKind, type Count, countsOf } from './kinds.ts';
import type { Sections } from './sections.ts';
import { groupsOf, translateSetup } from './setup.ts';
import { isSecret, setAside, varsOf } from './vars.ts';

/** How a cloud is read, or why no cluster can use it. */
export type CloudUse = Dialect | { refusal: string };

/** The sections that one cluster is made of. */
interface Parts {
  cluster: Stanza;
  cloud: Stanza;
  login: Stanza;
  setup: Stanza;
  overrides: Map<string, Stanza>;
  dialect: Dialect;
}

/** A template as YAML would have it. Undefined if it is ignored, and then the translation has the problems. */
export function translateCluster(
  translation: IniTranslation,
  [name, section]: [string, IniSection],
  sections: Sections,
  clouds: ReadonlyMap<string, CloudUse>,
): Mapping | undefined {
  const faults = translation.problems.length;
  const open = (part: IniSection): Stanza => new Stanza(translation, part, ['templates', name]);
  const cluster = open(section);
  cluster.respell('setup_provider', 'setup');
  const [cloud, login, setup] = (['cloud', 'login', 'setup'] as const).map((type) => {
    const names = sections[type];
    const reference = cluster.need(type, names.keys().next().value ?? 'NAME');
    const found = reference && names.get(reference.value);
    if (reference && !found)
      cluster.fail(
        reference.entry,
        `There is no [${type}/${reference.value}]. ${suggest(reference.value, [...names.keys()])}`,
      );
    return found && { reference, section: found };
  });
  const dialect = cloud && clouds.get(cloud.reference.value);
  if (cloud && dialect && 'refusal' in dialect)
    translation.problems.push(problemAt(cloud.reference.entry, ['templates', name, 'cloud'], dialect.refusal));
  if (!cloud || !login || !setup || !dialect || 'refusal' in dialect) return undefined;

  const overrides = new Map([...(sections.kinds.get(name) ?? [])].map(([kind, own]) => [kind, open(own)]));
  const parts = { cluster, cloud: open(cloud.section), login: open(login.section), setup: open(setup.section) };
  const { template, kinds } = translate(translation, { ...parts, overrides, dialect });
  if (translation.problems.length > faults) return undefined;

  const advise = (key: string): string | undefined => adviseOnKind(key, section.name, kinds);
  for (const [kind, stanza] of overrides) {
    if (kinds.includes(kind)) stanza.close(advise);
    else
      stanza.warn(
        stanza.section,
        `This has no effect, as there is no ${kind}_nodes in [${section.name}]. ${suggest(kind, kinds)}`,
      );
  }
  for (const stanza of [cluster, parts.login, parts.setup]) stanza.close(advise);
  return { cloud: cloud.reference, ...template };
}

function translate(translation: IniTranslation, parts: Parts): { template: Mapping; kinds: string[] } {
  const { cluster, login, setup, dialect } = parts;
  const counts = countsOf(cluster, setup);
  const { keys, secrets } = translateSetup(translation, setup);
  const pools = counts.map((count) => translatePool(translation, parts, count, secrets));
  const joined = pools.map(({ networks }) => networks ?? ['default']);
  const existing = [...new Map(joined.flat().map((network) => [nameOf(network), network])).values()];
  const joinsAll = (networks: (IniValue | string)[]): boolean =>
    networks.map(nameOf).join() === existing.map(nameOf).join();

  cluster.idle({
    thread_pool_max_size:
      'Muster batches and rate-limits its API calls. To limit them further, pass --max-concurrent-requests',
  });
  const [key, publicKey] = ['user_key_private', 'user_key_public'].map((name) =>
    login.path(name, login.need(name, `~/.ssh/id_rsa${name.endsWith('public') ? '.pub' : ''}`)),
  );
  const [sudo, sudoUser] = [login.flag('image_sudo'), login.get('image_user_sudo')];
  const template = {
    login: {
      user: login.need('image_user', 'ubuntu'),
      key,
      public_key: publicKey?.value === `${key?.value}.pub` ? undefined : publicKey,
    },
    ssh_to: cluster.get('ssh_to'),
    proxy_command: cluster.get('ssh_proxy_command'),
    ssh_timeout: cluster.get('ssh_probe_timeout'),
    network: dialect.ownNetwork ?? { existing },
    setup: {
      ...keys,
      sudo: sudo?.value === 'false' ? sudo : undefined,
      sudo_user: sudoUser?.value === 'root' ? undefined : sudoUser,
      wait: cluster.get('start_timeout'),
    },
    pools: Object.fromEntries(
      counts.map(({ kind }, index) => {
        const networks = joined[index] ?? [];
        return [kind, { ...pools[index], networks: joinsAll(networks) ? undefined : networks }];
      }),
    ),
  };
  return { template, kinds: counts.map(({ kind }) => kind) };
}

function nameOf(network: IniValue | string): string {
  return typeof network === 'string' ? network : network.value;
}

function translatePool(
  translation: IniTranslation,
  { cluster, cloud, login, setup, overrides, dialect }: Parts,
  { kind: name, count, required }: Count,
  secrets: readonly [string, IniValue][],
): ReturnType<Dialect['pool']> {
  const own = overrides.get(name);
  const kind = new NodeKind(own ? [own, cluster] : [cluster]);
  const vars = [...varsOf(name, setup, cluster)];
  const hidden = new Map([...secrets, ...vars.filter(([key, setting]) => isSecret(key, setting))]);
  const userData = new NodeKind([...(own ? [own] : []), cluster, login]).first((stanza) =>
    stanza.keptText('image_userdata'),
  );
  return {
    count,
    required,
    size: kind.need('flavor', 'SIZE'),
    image: kind.need('image_id', 'IMAGE'),
    user: own?.get('image_user'),
    ...dialect.pool(kind, { cloud, login }),
    [dialect.userDataKey ?? 'user_data']: userData?.value.trim() ? userData.as(userData.value.trimStart()) : undefined,
    groups: groupsOf(name, setup),
    vars: Object.fromEntries(vars.filter(([key]) => !hidden.has(key))),
    secret_vars: Object.fromEntries([...hidden].map(([key, setting]) => [key, setAside(translation, setting)])),
  };
}
