import type * as z from 'zod';
import { type Cluster, clusterSchema } from './cluster.ts';
import { isTerm } from './lease.ts';
import { adviseOnWithheld, withoutPrivateValues, withPrivateValuesOf } from './private-values.ts';
import { withoutCounts } from './schedule.ts';
import type { Template } from './template.ts';

export const recoveryMetadataSchema = clusterSchema.pick({
  id: true,
  template: true,
  resolution: true,
  publicKey: true,
  createdAt: true,
  createdBy: true,
  revokedKeys: true,
  hasFilesystems: true,
});

/** What a record needs that no listing tells. It is left in the cloud, so that the record can be rebuilt. */
export type RecoveryMetadata = z.infer<typeof recoveryMetadataSchema>;

/** Leaves out the cloud's settings, and what may hold passwords: the pools' `vars`, user data and Ansible's arguments. */
export function recoveryMetadataOf({
  id,
  template,
  resolution,
  publicKey,
  createdAt,
  createdBy,
  revokedKeys,
  hasFilesystems,
}: Cluster): RecoveryMetadata {
  const pools = template.pools.map((pool) => ({ ...pool, vars: {} }));
  return {
    id,
    template: withoutPrivateValues({ ...template, pools }),
    resolution,
    publicKey,
    createdAt,
    createdBy,
    ...(revokedKeys && { revokedKeys }),
    ...(hasFilesystems && { hasFilesystems }),
  };
}

/** Variables come from the config, if it still has the template. Nobody in the cloud may choose which secrets are sent. */
export function withLocalVars(template: Template, local: Template | undefined): Template {
  const pools = template.pools.map(({ secretVars: _, ...pool }) => {
    const { vars = {}, secretVars } = local?.pools.find(({ name }) => name === pool.name) ?? {};
    return { ...pool, vars, ...(secretVars && { secretVars }) };
  });
  return { ...template, pools };
}

/** User data and Ansible's arguments come from the config too. An earlier release's recovery metadata has them, for a config that does not. */
export function withLocalPrivateValues(template: Template, local: Template | undefined): Template {
  return withPrivateValuesOf(withPrivateValuesOf(withoutPrivateValues(template), local), template);
}

export function noteWithheld({ name, template }: Cluster): string[] {
  const lacks = [
    ...template.pools.flatMap(({ name: pool, withheld }) =>
      withheld ? [`The config lacks the ${withheld.join(' and ')} of ${pool}, so that pool cannot start nodes.`] : [],
    ),
    ...(template.setup?.withheld ? ['The config lacks its setup.extra_args, so Ansible runs without them.'] : []),
  ];
  return lacks.map((lack) => `${lack} ${adviseOnWithheld(name, template)}`);
}

/** An update may have been cut short before it reached the cloud, so a volume is scratch only if the config agrees. */
export function withLocalScratch(template: Template, local: Template | undefined): Template {
  const pools = template.pools.map((pool) => {
    const own = local?.pools.find(({ name }) => name === pool.name);
    if (!local || !pool.volumes) return pool;
    const agrees = (name: string): boolean => !!own?.volumes?.some((volume) => volume.name === name && volume.scratch);
    return {
      ...pool,
      volumes: pool.volumes.map((volume) => ({ ...volume, scratch: volume.scratch && agrees(volume.name) })),
    };
  });
  return { ...template, pools };
}

/** Anyone in the account can edit recovery metadata, including the template that it names, so it never allows the loss of a disk or job. */
export function withoutDestruction(template: Template): Template {
  const { expires, ...rest } = withoutErasingPolicies(template);
  return expires && isTerm(expires.afterMs) ? { ...rest, expires: { afterMs: expires.afterMs, ending: 'off' } } : rest;
}

/** Without `repair` and the schedules' counts, which are consent to erase root disks. */
export function withoutErasingPolicies(template: Template): Template {
  const pools = template.pools.map(({ repair: _, ...pool }) =>
    pool.schedule ? { ...pool, schedule: withoutCounts(pool.schedule) } : pool,
  );
  const { schedule: written, ...rest } = template;
  const schedule = written && withoutCounts(written);
  return schedule ? { ...template, pools, schedule } : { ...rest, pools };
}

/** Anyone in the account can edit recovery metadata, so what it would run here is shown, unless the config says the same. */
export function notePrograms(template: Template, local: Template | undefined): string[] {
  if (template.lacks)
    return [
      `Your config's template ${template.name} lacks ${template.lacks.join(', ')}. Commands that need that will refuse to run.`,
    ];
  const known = new Set(local ? programsOf(local) : []);
  return programsOf(template)
    .filter((program) => !known.has(program))
    .map(
      (program) =>
        `The cloud's copy of its template makes Muster run this command on your machine, so check it: ${program}`,
    );
}

function programsOf({ access, setup, pools }: Template): string[] {
  const given = {
    proxy_command: access?.proxyCommand,
    'setup.playbook': setup?.playbook,
    'setup.command': setup?.command,
    'setup.extra_args': setup?.extraArgs,
    'setup.ansible': setup?.environment,
    ...Object.fromEntries(
      pools.map(({ name, drain }) => [
        `${name}'s drain`,
        drain?.kind === 'command' && drain.on === 'local' ? drain : undefined,
      ]),
    ),
  };
  return Object.entries(given).flatMap(([key, value]) =>
    value === undefined ? [] : `${key} ${JSON.stringify(value)}`,
  );
}
