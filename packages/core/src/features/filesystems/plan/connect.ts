import { createHash } from 'node:crypto';
import { MusterError } from '../../../base/errors.ts';
import { listed, shortId } from '../../../base/wording.ts';
import type { Billing } from '../../../cloud/pricing.ts';
import { withoutAlready } from '../../../engine/plan/result.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { type ManagedFilesystem, managedOf } from '../../../model/filesystem.ts';
import { type Change, type Draft, hasStep, type Step, type StepOf } from '../../../model/plan.ts';
import { filesystemNamed, isOwnVolume, type Volume, withSize } from '../../../model/volume.ts';
import { type LeftVolumes, requireOneKept } from '../../volumes/index.ts';

export interface FilesystemFacts extends LeftVolumes {
  /** Whether the command may make one, or take one over. */
  makes: boolean;
  /** The names of those that the cluster has declared while it had nodes. */
  expected: string[];
  billing: Billing | undefined;
}

type Planned = StepOf<'connect'>['filesystems'][number];

export function lackingOf(cluster: Cluster, all: readonly Volume[]): ManagedFilesystem[] {
  return managedOf(cluster.template).filter(({ name }) => !filesystemNamed(cluster, name, all));
}

/** Makes, takes over and connects the template's file systems, once the network is there and before any node starts. */
export function withConnections(draft: Draft, facts: FilesystemFacts): Draft {
  const { cluster } = draft;
  const changesNetwork = hasStep(draft, 'prepare') || hasStep(draft, 'update');
  const entries = managedOf(cluster.template).map((declared) => entryFor(cluster, declared, facts));
  const due = entries.filter(({ change }) => change !== undefined || changesNetwork);
  const notes = [...draft.notes, ...(facts.makes ? entries.flatMap((entry) => entry.notes) : [])];
  if (due.length === 0) return { ...draft, notes };

  // A destroy that broke off may have left the network without a part that no listing shows.
  const stages: Step[][] = draft.stages.length === 0 && cluster.destroying ? [[{ kind: 'prepare' }]] : draft.stages;
  const at = stages.findLastIndex((stage) => stage.some(({ kind }) => kind === 'prepare' || kind === 'update')) + 1;
  const changes = due.flatMap(({ change }) => change ?? []);
  return {
    ...draft,
    cluster: { ...cluster, hasFilesystems: true },
    stages: stages.toSpliced(at, 0, [{ kind: 'connect', filesystems: due.map(({ planned }) => planned) }]),
    changes: [...draft.changes, ...changes],
    notes,
    result: withoutAlready(draft.result),
    // A mount target that is made anew may have another address.
    ...(changes.length > 0 && cluster.readiness && { reconfigures: true }),
  };
}

interface Entry {
  planned: Planned;
  /** Absent for one that is in place. */
  change?: Change;
  notes: string[];
}

function entryFor(cluster: Cluster, declared: ManagedFilesystem, facts: FilesystemFacts): Entry {
  const { name, mount, origin } = declared;
  const create = facts.billing?.usualFilesystem?.(origin) ?? { sizeGb: origin.sizeGb, type: origin.type };
  const change = (effect: Change['effect'], text: string): Change => ({ effect, subject: 'file systems', text });
  const own = filesystemNamed(cluster, name, facts.all);
  if (!own) requireMakable(cluster, name, facts);
  const usable = facts.kept.filter(({ state }) => state !== 'deleting');
  const found = own ?? requireOneKept(cluster.name, name, usable);
  if (!found) {
    const size = create.sizeGb === null ? 'grows with its data' : `${create.sizeGb} GB`;
    return {
      planned: { key: keyFor(cluster, name, facts.all), name, create },
      change: change('add', `create ${name} (${[create.type, size].filter(Boolean).join(', ')}), for ${mount}`),
      notes: [
        ...(facts.expected.includes(name)
          ? [`The file system ${name} is missing from the cloud. The new one will be empty.`]
          : []),
        ...noteOthers(
          cluster,
          facts.others.filter((other) => other.name === name),
        ),
      ],
    };
  }
  if (found.state === 'failed')
    throw new MusterError(
      'refused',
      `The file system ${cluster.name}/${name} has failed${found.reason ? ` (${found.reason})` : ''}. Fix it with the cloud's own tools, or delete it with \`muster volume rm ${cluster.name}/${name}\`.`,
    );
  const entry = {
    // Only `create` finishes one whose making broke off.
    planned: { key: found.key, name, ...(found.state === 'creating' && { create }) },
    notes: noteDifferences(cluster, declared, found),
  };
  if (!own) return { ...entry, change: change('change', `take over ${withSize(found)}, with its data, for ${mount}`) };
  return own.shared?.connected ? entry : { ...entry, change: change('change', `connect ${name}, for ${mount}`) };
}

function requireMakable(cluster: Cluster, name: string, { all, makes }: FilesystemFacts): void {
  const full = `${cluster.name}/${name}`;
  if (all.some((volume) => isOwnVolume(volume, cluster) && volume.name === name))
    throw new MusterError(
      'refused',
      `${full} is a volume, so no file system can have that name. Choose another in the template, or rename the volume with \`muster volume set ${full} --name NAME\`.`,
    );
  // Nobody may be watching, and an empty one in the place of a lost one would hide the loss.
  if (!makes)
    throw new MusterError(
      'refused',
      `The cloud lists no file system ${full}, which new nodes would mount. \`muster up ${cluster.name}\` makes an empty one.`,
    );
}

/** The same in every plan, so that one made from a listing that lags makes no second file system. */
function keyFor({ id }: Cluster, name: string, all: readonly Volume[]): string {
  for (let generation = 0; ; generation++) {
    const digest = createHash('sha256').update(`${id} ${name} ${generation}`).digest('hex');
    const key = digest.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
    if (all.every((volume) => volume.key !== key)) return key;
  }
}

function noteOthers({ name: cluster }: Cluster, others: readonly Volume[]): string[] {
  const [first] = others;
  if (!first) return [];
  const names = others.map(({ name, id, sizeGb }) => `${name} (${shortId(id)}, ${sizeGb} GB)`);
  const renamed = `${first.name}-old`;
  return [
    `Not reused, because a cluster in another store created it: ${listed(names)}.`,
    `To use it in place of the new, empty one, run afterwards: \`muster volume set ${cluster}/${shortId(first.id)} --name ${renamed}\`, \`muster volume attach ${cluster}/${renamed} ${cluster}\`. ` +
      `Then rename the template's entry to ${renamed}, and run \`muster up ${cluster} --update\`.`,
  ];
}

/** An edit changes no file system that exists. */
function noteDifferences(cluster: Cluster, { name, origin }: ManagedFilesystem, { sizeGb, type }: Volume): string[] {
  const grow = `muster volume set ${cluster.name}/${name} --size ${origin.sizeGb}`;
  return [
    ...((origin.sizeGb ?? 0) > sizeGb ? [`The file system ${name} stays at ${sizeGb} GB. \`${grow}\` grows it.`] : []),
    ...(origin.type !== null && origin.type.toLowerCase() !== type?.toLowerCase()
      ? [`The file system ${name} keeps its type ${type}. Only a new one gets ${origin.type}.`]
      : []),
  ];
}
