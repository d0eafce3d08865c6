import { isDeepStrictEqual } from 'node:util';
import { grouped } from '../../../base/grouping.ts';
import { formatDuration, listed, plural, printable } from '../../../base/wording.ts';
import { budgetWords } from '../../../engine/report/money.ts';
import { type Cluster, releaseOf, wantedIn } from '../../../model/cluster.ts';
import { formatTerm } from '../../../model/lease.ts';
import { localKeysOf } from '../../../model/local-values.ts';
import { formatNodes, formatTargets } from '../../../model/names.ts';
import type { Node } from '../../../model/node.ts';
import { launchDifferences } from '../../../model/outdated.ts';
import { spellSpot } from '../../../model/placement.ts';
import type { Change } from '../../../model/plan.ts';
import { describeSchedule } from '../../../model/schedule.ts';
import { gatewayOf, type Pool, scheduledCountsOf, type Template } from '../../../model/template.ts';
import { declarationOf, declaredName, isOwnVolume, type Volume } from '../../../model/volume.ts';
import { spellExpiry } from '../../leases/index.ts';
import type { CountRequest } from '../../nodes/index.ts';

// What an edited template means, in words.

type Value = string | number | string[] | null;

export function describeEdits(before: Template, now: Template, retired: readonly string[]): Change[] {
  const changes: Change[] = [];
  const say = (subject: string, key: string, from: Value, to: Value): void => {
    const spell = (value: Value): string =>
      [value]
        .flat()
        .filter((part) => part !== null)
        .join(', ') || '(none)';
    if (!isDeepStrictEqual(from, to))
      changes.push({ effect: 'change', subject, text: `${key}: ${spell(from)} -> ${spell(to)}` });
  };
  for (const key of before.lacks?.filter((lacking) => !localKeysOf(now).includes(lacking)) ?? [])
    changes.push({ effect: 'remove', subject: 'template', text: printable(`${key}, which your config does not give`) });
  say('network', 'ssh_from', before.network.sshFrom, now.network.sshFrom);
  say('schedule', 'times', timesOf(before.schedule), timesOf(now.schedule));
  say('template', 'expires', spellExpiry(before), spellExpiry(now));
  say('template', 'idle_off', idleOffOf(before), idleOffOf(now));
  say('budget', 'limit', budgetWords(before.budget), budgetWords(now.budget));
  for (const name of new Set([before, now].flatMap(({ filesystems = [] }) => filesystems.map((one) => one.name))))
    say('file systems', name, filesystemOf(before, name), filesystemOf(now, name));
  const [was, is] = [before, now].map(gatewayOf);
  if (was?.role === 'hub' && is?.role === 'hub')
    say('network', 'client_to_client', String(was.clientToClient), String(is.clientToClient));
  for (const pool of now.pools) {
    const old = before.pools.find(({ name }) => name === pool.name);
    if (!old) {
      changes.push({ effect: 'add', subject: pool.name, text: 'a new pool' });
      continue;
    }
    if (retired.includes(pool.name)) continue;
    say(pool.name, 'volumes', volumesOf(old), volumesOf(pool));
    say(pool.name, 'schedule', timesOf(old.schedule), timesOf(pool.schedule));
    say(pool.name, 'autoscale', autoscaleOf(old), autoscaleOf(pool));
    say(pool.name, 'repair', String(old.repair ?? false), String(pool.repair ?? false));
    say(pool.name, 'prebuild', String(old.prebuild ?? false), String(pool.prebuild ?? false));
    say(pool.name, 'size', old.sizes, pool.sizes);
    say(pool.name, 'zones', old.zones ?? null, pool.zones ?? null);
    say(pool.name, 'spot', spellSpot(old), spellSpot(pool));
    say(pool.name, 'reservation', old.reservation ?? null, pool.reservation ?? null);
    say(pool.name, 'fabric', String(old.fabric ?? false), String(pool.fabric ?? false));
    for (const key of ['image', 'count', 'min', 'max', 'groups'] as const) say(pool.name, key, old[key], pool[key]);
    if (old.withheld && !pool.withheld)
      changes.push({
        effect: 'change',
        subject: pool.name,
        text: `start new nodes with no ${old.withheld.join(' or ')}`,
      });
    const rest = [
      ...launchDifferences(old, pool).filter((key) => !['image', 'spot', 'reservation', 'fabric'].includes(key)),
      ...(isDeepStrictEqual(old.vars, pool.vars) ? [] : ['vars']),
      ...(isDeepStrictEqual(old.secretVars, pool.secretVars) ? [] : ['secret_vars']),
    ];
    if (rest.length > 0) changes.push({ effect: 'change', subject: pool.name, text: `new ${rest.join(', ')}` });
  }
  for (const { name } of before.pools)
    if (retired.includes(name) || !now.pools.some((pool) => pool.name === name))
      changes.push({ effect: 'remove', subject: name, text: 'the pool is taken out' });
  return changes;
}

/** Of the pools whose `image` keeps its name, and stands for another of the cloud's images from now on. */
export function describeReleases(before: Cluster, now: Pick<Cluster, 'template' | 'resolution'>): Change[] {
  return now.template.pools.flatMap(({ name, image }): Change[] => {
    const [from, to] = [releaseOf(before.resolution, name), releaseOf(now.resolution, name)];
    const isSameName = before.template.pools.some((old) => old.name === name && old.image === image);
    if (!isSameName || from === to) return [];
    return [{ effect: 'change', subject: name, text: printable(`the newest ${image}: ${from} -> ${to}`) }];
  });
}

export function noteOutdated(cluster: string, nodes: readonly Node[]): string[] {
  const outdated = nodes.filter((node) => node.outdated.length > 0);
  const groups = grouped(outdated, (node) => node.outdated.join(' and '));
  return [...groups].map(([keys, members]) => {
    const remedy =
      keys === 'size'
        ? '`muster set` with --size, or a rebuild'
        : `a rebuild: \`muster rebuild ${formatTargets(cluster, members)}\``;
    return `These nodes keep their old ${keys}: ${formatNodes(members)}. Changing that needs ${remedy}.`;
  });
}

/** Of the pools whose size is not their template's count, and was not given on the command line. */
export function noteKeptCounts(cluster: Cluster, given: readonly CountRequest[]): string[] {
  return cluster.template.pools.flatMap(({ name, count, autoscale, undeclared }) => {
    const wanted = wantedIn(cluster, name);
    if (undeclared) return [`${name} is not in the template, and keeps its ${plural(wanted, 'node')}.`];
    const isCountedByPolicy = autoscale ?? scheduledCountsOf(cluster.template, name).length > 0;
    if (isCountedByPolicy || wanted === count || given.some(({ pool }) => pool === name)) return [];
    return [
      `${name} will have ${plural(wanted, 'node')}, since its count of ${count} was not edited. \`muster scale ${cluster.name} ${name}=${count}\` goes back to that.`,
    ];
  });
}

function timesOf(schedule: Pool['schedule']): string | null {
  return schedule === null ? 'left out' : schedule ? describeSchedule(schedule) : null;
}

function idleOffOf({ idleOffMs }: Template): string | null {
  return idleOffMs === undefined ? null : formatTerm(idleOffMs);
}

function autoscaleOf({ autoscale }: Pool): string[] {
  if (!autoscale) return [];
  const { cpus, memoryMb, gpus } = autoscale.shape ?? {};
  return Object.entries({ idle: formatDuration(autoscale.idleMs), cpus, memory: memoryMb && `${memoryMb}M`, gpus })
    .filter(([, value]) => value !== undefined)
    .map((entry) => entry.join(' '));
}

function volumesOf({ volumes = [] }: Pool): string[] {
  return volumes.map(({ name, sizeGb, type, mount, scratch }) =>
    [name, `${sizeGb} GB`, type, mount && `on ${mount}`, scratch && 'scratch'].filter(Boolean).join(' '),
  );
}

function filesystemOf({ filesystems }: Template, name: string): string | null {
  const found = filesystems?.find((one) => one.name === name);
  if (!found) return null;
  const { origin, mount, pools, readOnly, options } = found;
  const source =
    origin.kind === 'managed'
      ? [origin.sizeGb && `${origin.sizeGb} GB`, origin.type]
      : [origin.kind === 'nfs' ? `${origin.server}:${origin.path}` : origin.id];
  return [...source, `on ${mount}`, pools && `of ${listed(pools)}`, readOnly && 'read-only', options.join()]
    .filter(Boolean)
    .join(' ');
}

export function describeStaleScratchTags(volumes: readonly Volume[]): Change[] {
  const text = `keep as data from now on: ${listed(volumes.map(({ name }) => name))}`;
  return volumes.length > 0 ? [{ effect: 'change', subject: 'volumes', text }] : [];
}

/** An edit never makes scratch of a volume that holds data. */
export function noteDataVolumes(cluster: Cluster, all: readonly Volume[]): string[] {
  const names = all
    .filter((volume) => isOwnVolume(volume, cluster) && !volume.scratch && declarationOf(volume.name, cluster)?.scratch)
    .map(({ name }) => name);
  return names.length > 0
    ? [
        `These remain data volumes, and are kept when their nodes are removed: ${listed(names)}. Only new volumes are scratch.`,
      ]
    : [];
}

/** Growing a volume may take it off its node, so an update leaves that to be asked for. */
export function noteSmallVolumes(cluster: Cluster, all: readonly Volume[]): string[] {
  const sizes = new Map(all.filter((volume) => isOwnVolume(volume, cluster)).map(({ name, sizeGb }) => [name, sizeGb]));
  return cluster.template.pools.flatMap(({ name: pool, volumes = [] }) =>
    volumes.flatMap(({ name: suffix, sizeGb }) => {
      const small = cluster.wanted
        .flatMap((node) => (node.pool === pool ? [declaredName(node, suffix)] : []))
        .filter((name) => (sizes.get(name) ?? sizeGb) < sizeGb);
      return small.length > 0
        ? [
            `These volumes stay smaller than ${sizeGb} GB: ${listed(small)}. Grow each one, as with \`muster volume set ${cluster.name}/${small[0]} --size ${sizeGb}\`.`,
          ]
        : [];
    }),
  );
}

export function noteStopped(cluster: string, nodes: readonly Node[]): string[] {
  const stopped = nodes.filter((node) => node.state === 'stopped').length;
  return stopped > 0
    ? [`${plural(stopped, 'node')} will stay off. \`muster power on ${cluster}\` starts what is off.`]
    : [];
}
