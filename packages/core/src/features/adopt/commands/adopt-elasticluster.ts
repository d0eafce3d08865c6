import { randomUUID } from 'node:crypto';
import { join } from 'shlex';
import { MusterError } from '../../../base/errors.ts';
import { adoptionOf, withCurrentCloud } from '../../../engine/clouds.ts';
import type { Handler, Input } from '../../../engine/commands/command.ts';
import { findCloud } from '../../../engine/commands/lookup.ts';
import { findTemplate } from '../../../engine/plan/preflight.ts';
import { propose, toProposal } from '../../../engine/plan/propose.ts';
import type { Session } from '../../../engine/session.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { formatNodes, isName, nameRule, placeOf } from '../../../model/names.ts';
import type { Draft } from '../../../model/plan.ts';
import type { Cloud, Template } from '../../../model/template.ts';
import { noteAdoptedLease } from '../../leases/index.ts';
import { readHostKeys } from '../elasticluster/host-keys.ts';
import { findStorageFile, readStoredCluster, storageFolder, type StoredCluster } from '../elasticluster/record.ts';
import { type Find, numberNodes, placeAsRecorded, planClaim, sortEntries, wantedOf } from '../plan/claim.ts';
import { findTemplateFields, type Origin, whyNoTemplate } from './adopt-template.ts';

export const adopt: Handler = async (session, { args: [word = ''], values }) => {
  const stored = readStoredCluster(findStorageFile(word, storageFolder(session.config(), values.get('storage'))));
  const name = values.get('name') ?? stored.name;
  if (!isName(name))
    throw new MusterError('usage', `${name} cannot be a cluster's name. ${nameRule} Give another with --name.`);
  const flags = ['name', 'storage', 'template', 'cloud'].flatMap((flag) => {
    const value = values.get(flag);
    return value === undefined ? [] : [`--${flag}`, value];
  });
  const command = join(['adopt', word, '--from-elasticluster', ...flags]);

  const recorded = session.snapshot.clusters.get(name);
  const record = recorded && withCurrentCloud(recorded, session.config().clouds);
  const template = templateFor(session, stored, values);
  if (!record && !template && !values.has('cloud') && session.config().clouds.length > 1) {
    const clouds = session.config().clouds.map((cloud) => cloud.name);
    const fix = `To adopt it without a template, add --cloud with one of: ${clouds.join(', ')}.`;
    throw new MusterError('usage', `${whyNoTemplate(session, stored)}\n${fix}`);
  }
  const cloud = record?.cloud ?? findCloud(session, values.get('cloud') ?? template?.cloud, command);
  const provider = await session.clouds.open(cloud);
  const taken = new MusterError(
    'usage',
    `This store has another cluster named ${name}. Give this one a name with --name.`,
  );
  if (record && (record.stack || !provider.adoption)) throw taken;
  const adoption = await adoptionOf(provider, cloud);
  const account = await provider.identify();
  const machines = await adoption.find([...new Set(stored.nodes.flatMap(({ id }) => id ?? []))]);
  const { finds, skipped } = sortEntries(stored.nodes, machines, record, adoption.serialIds);
  if (finds.length === 0) throw record && !record.unclaimed ? taken : nothingFound(stored, cloud, skipped);

  const origin = { stored, template, cloud, adoption };
  const noted = (draft: Draft): Draft => ({ ...draft, notes: [...skipped, ...draft.notes] });
  const proposal = record
    ? await propose(session, record, command, async () => noted(await draftRest(session, origin, finds, record)))
    : toProposal(noted(await draftFirst(session, origin, finds, { name, account })), command, null);
  return { kind: 'proposals', proposals: [proposal], warnings: [] };
};

/** One that was asked for must exist. The one that the record names may have left the config since. */
function templateFor(session: Session, stored: StoredCluster, values: Input['values']): Template | undefined {
  const asked = values.get('template');
  if (asked !== undefined) return findTemplate(session.config(), asked).template;
  return session.config().templates.find(({ name }) => name === (stored.template ?? stored.name));
}

function nothingFound({ file }: StoredCluster, cloud: Cloud, skipped: string[]): MusterError {
  const advice = 'Check that this is the cloud, the region and the account that it was started in.';
  return new MusterError(
    'usage',
    [`${file} names no machine to adopt on ${cloud.name}. ${advice}`, ...skipped].join('\n'),
  );
}

async function draftFirst(
  session: Session,
  origin: Origin,
  finds: Find[],
  identity: Pick<Cluster, 'name' | 'account'>,
): Promise<Draft> {
  const members = numberNodes(finds);
  const { notes, templateFields } = await findTemplateFields(session, origin, members, identity.name);
  const bare: Cluster = {
    ...identity,
    ...templateFields,
    id: randomUUID(),
    cloud: origin.cloud,
    wanted: [],
    readiness: { configured: members.map(({ machine }) => machine.id), failure: null },
    createdAt: session.clock.now(),
    createdBy: session.actor,
    lastOperation: null,
  };
  const draft = planClaim({
    cluster: { ...bare, wanted: wantedOf(members, bare) },
    due: members,
    hostKeys: readHostKeys(origin.stored),
    prepares: !templateFields.adoptedFrom,
    finished: false,
  });
  const lease = bare.template.expires ? noteAdoptedLease(bare, null, session.clock.now()) : [];
  return { ...draft, notes: [...notes, ...draft.notes, ...lease] };
}

/** Finishes what a crash left, and lets a cluster grow once what kept it from that has been fixed. */
async function draftRest(session: Session, origin: Origin, finds: Find[], record: Cluster): Promise<Draft> {
  const members = placeAsRecorded(finds, record);
  const present = new Set(members.map(({ machine }) => machine.id));
  const awaited = new Set(record.unclaimed?.map(({ id }) => id));
  const lost = (record.unclaimed ?? []).filter(({ id }) => !present.has(id));
  const places = new Set(lost.map(placeOf));
  let cluster: Cluster = { ...record, wanted: record.wanted.filter((node) => !places.has(placeOf(node))) };

  const found =
    record.adoptedFrom === 'machines' ? await findTemplateFields(session, origin, members, record.name) : null;
  const fixed = found !== null && !found.templateFields.adoptedFrom;
  if (fixed) {
    cluster = { ...cluster, ...found.templateFields, adoptedFrom: undefined };
    cluster = { ...cluster, wanted: wantedOf(members, cluster) };
  }
  const draft = planClaim({
    cluster,
    due: members.filter(({ machine }) => awaited.has(machine.id)),
    hostKeys: readHostKeys(origin.stored),
    prepares: cluster.adoptedFrom !== 'machines',
    finished: awaited.size === 0 && !fixed,
  });
  const dropped = lost.length > 0 ? [`No longer wanted: ${formatNodes(lost)}.`] : [];
  return { ...draft, notes: [...dropped, ...(found?.notes ?? []), ...draft.notes] };
}
