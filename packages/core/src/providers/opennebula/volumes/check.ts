import * as z from 'zod';
import { MusterError } from '../../../base/errors.ts';
import { listed, printable } from '../../../base/wording.ts';
import type { Volumes } from '../../../cloud/volumes.ts';
import { withTagEdits } from '../../../model/tags.ts';
import type { Volume } from '../../../model/volume.ts';
import { pick } from '../offerings.ts';
import { faultOfText, requireTags } from '../review.ts';
import type { OpenNebulaSession } from '../session.ts';
import { digits, element, integer, repeated } from '../xml.ts';

const ofImages = 0;
const enabled = 0;

const datastoreSchema = z.object({ ID: digits, NAME: z.string(), TYPE: integer, STATE: integer });
const poolSchema = z.object({ DATASTORE_POOL: element({ DATASTORE: repeated(datastoreSchema) }) });

/** A volume's type is its datastore. Returns the id. */
export async function chooseDatastore(session: OpenNebulaSession, type: string | null): Promise<string> {
  const { DATASTORE: all } = (await session.read(poolSchema, 'one.datastorepool.info')).DATASTORE_POOL;
  const usable = all.filter(({ TYPE, STATE }) => TYPE === ofImages && STATE === enabled);
  const [first] = usable;
  if (!first)
    throw new MusterError('invalid', 'You have no access to an image datastore. Ask an administrator for one.');
  const wanted = type ?? session.settings.datastore;
  if (wanted === undefined) {
    if (usable.length === 1) return first.ID;
    const names = printable(listed(usable.map(({ NAME }) => NAME)));
    throw new MusterError(
      'invalid',
      `The image datastores are ${names}. Name one as the volume's type, or with the cloud's \`datastore\`.`,
    );
  }
  const { found, fault } = pick('image datastore', wanted, usable);
  if (!found) throw new MusterError('invalid', fault);
  return found.ID;
}

export async function check(
  session: OpenNebulaSession,
  { type = null, description, tags, device }: Parameters<Volumes['check']>[0],
  of?: Volume,
): Promise<void> {
  if (device !== undefined && !/^vd[a-z]$/.test(device))
    throw new MusterError('invalid', `${printable(device)} is not a device on OpenNebula. Choose from vdb to vdz.`);
  const fault = description ? faultOfText('A description', description) : null;
  if (fault) throw new MusterError('invalid', fault);
  if (tags) requireTags(withTagEdits(of?.tags ?? {}, tags));
  if (!of) await chooseDatastore(session, type);
}
