import { MusterError } from '../../../base/errors.ts';
import { printable, shortId } from '../../../base/wording.ts';
import { listStacks } from '../../../cloud/stack-listing.ts';
import type { CommandSession, Session } from '../../../engine/session.ts';
import { findSites, type Site } from '../../../engine/watch/survey.ts';
import { recordedNames, unrecordedStacks } from '../../../engine/watch/unadopted.ts';
import type { Machine } from '../../../model/inventory.ts';
import { nameOf } from '../../../model/names.ts';
import { isMeant } from '../../../model/target.ts';
import type { Cloud } from '../../../model/template.ts';

/** A machine of any cluster or stack that can be seen, whether or not this store has it. */
export interface OwnedMachine {
  machine: Machine;
  cloud: Cloud;
  owner: { name: string; isStack: boolean; isRecorded: boolean };
}

export async function listEverywhere(session: CommandSession): Promise<OwnedMachine[]> {
  const all = await Promise.all(findSites(session).sites.map((site) => listSite(session, site)));
  return all.flat().filter(({ owner }) => session.sees(owner.name));
}

async function listSite(session: Session, site: Site): Promise<OwnedMachine[]> {
  const { clouds, store } = session;
  const { cloud } = site;
  const [{ machines }, strangers] = await Promise.all([clouds.survey(cloud), unrecordedStacks(session, site)]);
  const stacks = [...site.clusters.filter(({ stack }) => stack), ...strangers];
  const ofStacks = stacks.length > 0 ? (await listStacks(await clouds.stacks(cloud), stacks)).machines : [];
  const recorded = recordedNames(await store.snapshot());
  return [...machines, ...ofStacks].map((machine) => {
    const { clusterId, clusterName = clusterId } = machine;
    const stack = stacks.find(({ id }) => id === clusterId);
    const name = recorded.get(clusterId) ?? stack?.name ?? clusterName;
    return { machine, cloud, owner: { name, isStack: stack !== undefined, isRecorded: recorded.has(clusterId) } };
  });
}

export function meantBy(word: string, all: readonly OwnedMachine[]): OwnedMachine[] {
  return all.filter(({ machine }) =>
    [nameOf(machine), machine.alias ?? ''].some((name) => isMeant({ ...machine, name }, word)),
  );
}

/** The refusal for a machine that exists, but is not where `rm` looked for it. */
export function isElsewhere(word: string, { machine, cloud, owner }: OwnedMachine): MusterError {
  const rm = `\`muster rm ${owner.name}/${shortId(machine.id)}\``;
  const adopt = `\`muster adopt ${machine.clusterId} --cloud ${cloud.name}\``;
  const where = owner.isStack
    ? `a machine of the stack ${owner.name}, which is defined by that stack's template. See \`muster help stack\`.`
    : owner.isRecorded
      ? `${machine.alias ?? nameOf(machine)} of ${owner.name}. Remove it with ${rm}.`
      : `a node of ${owner.name}, which is not in this store. Run ${adopt}, and then ${rm}.`;
  return new MusterError('refused', printable(`Nothing was removed: ${word} is ${where}`));
}
