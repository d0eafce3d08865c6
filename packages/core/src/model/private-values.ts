import type { Pool, Template } from './template.ts';

// People put secrets in user data and in Ansible's arguments, so only a live cluster's store holds them. Any other copy
// of a template says which of them it lacks, so that nothing starts without them unnoticed.

/** OpenNebula's other kind of user data. */
const startScript = 'start_script';

function privateKeysOf({ userData, settings }: Pool): string[] {
  return [...(userData ? ['user_data'] : []), ...(settings[startScript] ? [startScript] : [])];
}

export function hasPrivateValues({ pools, setup }: Template): boolean {
  return pools.some((pool) => privateKeysOf(pool).length > 0) || (setup?.extraArgs ?? []).length > 0;
}

export function poolWithoutPrivateValues(pool: Pool): Pool {
  const keys = privateKeysOf(pool);
  if (keys.length === 0) return pool;
  const { [startScript]: _, ...settings } = pool.settings;
  return { ...pool, userData: null, settings, withheld: [...new Set([...(pool.withheld ?? []), ...keys])] };
}

export function withoutPrivateValues(template: Template): Template {
  const { extraArgs = [], ...setup } = template.setup ?? {};
  return {
    ...template,
    pools: template.pools.map(poolWithoutPrivateValues),
    ...(extraArgs.length > 0 && { setup: { ...setup, withheld: true } }),
  };
}

/** Fills in what a template says that it lacks, as far as `source` has it. */
export function withPrivateValuesOf(template: Template, source: Template | undefined): Template {
  const { withheld, ...setup } = template.setup ?? {};
  const extraArgs = source?.setup?.extraArgs ?? [];
  return {
    ...template,
    pools: template.pools.map((pool) =>
      fillPool(
        pool,
        source?.pools.find(({ name }) => name === pool.name),
      ),
    ),
    ...(withheld && extraArgs.length > 0 && { setup: { ...setup, extraArgs } }),
  };
}

function fillPool({ withheld = [], ...pool }: Pool, source: Pool | undefined): Pool {
  const found = source ? privateKeysOf(source).filter((key) => withheld.includes(key)) : [];
  const lacking = withheld.filter((key) => !found.includes(key));
  const script = found.includes(startScript) ? source?.settings[startScript] : undefined;
  return {
    ...pool,
    ...(source && found.includes('user_data') && { userData: source.userData }),
    ...(script !== undefined && { settings: { ...pool.settings, [startScript]: script } }),
    ...(lacking.length > 0 && { withheld: lacking }),
  };
}

/** The way to give a cluster what its record lacks. */
export function adviseOnWithheld(cluster: string, template: Template): string {
  return `Put that in the config's template ${template.name}, and run \`muster up ${cluster} --update\`.`;
}
