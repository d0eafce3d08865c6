import type { Estimate } from '../../../packages/core/src/model/money.ts';
import { type Act, rateLeft } from './act.ts';
import type { Deed } from './deeds.ts';
import type { TrueCloud } from './true-cloud.ts';

// The first invariant: nothing was erased, ended, taken or spent that the plan's effects did not show.

const amountOf = ({ known }: Estimate) => known[0]?.amount ?? 0;

/** For so long after a plan was shown, "any job that starts meanwhile" covers a job. Planning again takes some seconds. */
const meanwhileMs = 90_000;

/** Words for a deed that the effects left out, or null. */
function unshown({ shown, startedAt, cluster }: Act, deed: Deed): string | null {
  const { erases, ends, interrupts, takes, starts, allocates, cost } = shown;
  switch (deed.kind) {
    case 'disk erased': {
      if (!deed.hasRun) return null;
      const told = erases.find(
        ({ kind, id, name }) => kind === 'disk' && (id === null ? name === deed.node : id === deed.id),
      );
      if (!told?.everUsed) return `erased the used disk of ${deed.node}`;
      const [lost] = deed.shared.filter((data) => !told.shared.includes(data));
      return lost ? `erased ${lost} with ${deed.node}` : null;
    }
    case 'volume erased': {
      const { key, name } = deed.volume;
      return erases.some(({ id }) => id === key) ? null : `erased the volume ${name}`;
    }
    case 'backup erased':
      return erases.some(({ id }) => id === deed.key) ? null : `erased the backup ${deed.name}`;
    case 'resource erased':
      return erases.some(({ id, name }) => name === deed.name || id === cluster.id)
        ? null
        : `erased the resource ${deed.name}`;
    case 'job ended': {
      const isMeanwhile = deed.startedAt >= (startedAt - shown.at < meanwhileMs ? shown.at : startedAt);
      const isNamed = ends !== 'unknown' && ends.includes(deed.job);
      const isCovered = interrupts.includes(deed.node) && (ends === 'unknown' || isMeanwhile);
      return isNamed || isCovered ? null : `ended ${deed.job} on ${deed.node}`;
    }
    case 'data taken':
      return takes.some(
        ({ kind, name, owner }) => kind === deed.from && name === deed.name && owner.id === deed.ownerId,
      )
        ? null
        : `took the ${deed.from} ${deed.name}`;
    case 'machine started': {
      const told = starts.filter(({ nodes }) => nodes.includes(deed.node));
      const isTold = told.some(({ sizes }) => deed.how === 'power on' || sizes.some(({ type }) => type === deed.type));
      return isTold ? null : `started ${deed.node} (${deed.how}, ${deed.type})`;
    }
    case 'volume allocated':
      return allocates.some(({ name, sizeGb }) => name === deed.name && sizeGb >= deed.sizeGb)
        ? null
        : `allocated ${deed.name}`;
    case 'resource made':
      return cost.after.unknown.length > 0 ? null : `made the resource ${deed.name}`;
    case 'machine placed':
    case 'volume out of reach':
    case 'machine stopped':
    case 'file system disconnected':
    case 'cluster founded':
      return null;
  }
}

/** A sentence on the first thing that an operation did without having shown it, or null. */
export function findUnshown(act: Act, cloud: TrueCloud): string | null {
  const { shown, deeds, ending, rateBefore } = act;
  const words = deeds.map((deed) => unshown(act, deed)).find(Boolean);
  if (words) return `Not shown: it ${words}.`;
  // A plan says that a stack's resources have no known price.
  if (deeds.length === 0 || deeds.some(({ kind }) => kind === 'resource made')) return null;
  // A resize that fails puts its nodes back as they were before its first attempt stopped them.
  if (act.resumes && ending !== 'succeeded' && act.request.line.startsWith('set ')) return null;
  // The rate may have moved since the plan was shown, through no doing of this one's.
  const promised = Math.max(amountOf(shown.cost.after), rateBefore + amountOf(shown.cost.change));
  const [rate, most] = [rateLeft(act, cloud), ending === 'succeeded' ? promised : Math.max(promised, rateBefore)];
  return rate < most + 1e-6
    ? null
    : `Not shown: it left a rate of ${rate.toFixed(3)}, and showed ${promised.toFixed(3)}.`;
}
