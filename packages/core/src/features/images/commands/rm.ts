import { MusterError } from '../../../base/errors.ts';
import { shortId } from '../../../base/wording.ts';
import type { Imaging } from '../../../cloud/imaging.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { findCloud } from '../../../engine/commands/lookup.ts';
import { looksLikeId } from '../../../engine/commands/removed.ts';
import { offered } from '../../../engine/commands/results.ts';
import { toProposal } from '../../../engine/plan/propose.ts';
import { isName } from '../../../model/names.ts';
import type { Cloud } from '../../../model/template.ts';
import { removal } from '../names.ts';
import { planRemoval } from '../plan/image.ts';
import { requireNoUsers } from '../users.ts';
import { openSite } from './site.ts';
import { sweeping } from './sweeping.ts';

export const rm: Handler = sweeping(async (session, { args: [name = ''], values }) => {
  if (!isName(name)) throw new MusterError('usage', `${name} cannot be an image's name. See \`muster image ls\`.`);
  const cloud = findCloud(session, values.get('cloud'), `image rm ${name}`);
  const { imaging, cluster, images, earlier } = await openSite(session, cloud, name);
  if (images.length === 0 && earlier.length === 0) await requireNoId(imaging, cloud, name);
  for (const image of images) await requireNoUsers(imaging, image, session.store);
  return offered(toProposal(planRemoval(cluster, images, name), `image rm ${name} --cloud ${cloud.name}`, null));
});

/** No image has an id for its name, so one that exists would be reported as gone. */
async function requireNoId(imaging: Imaging, cloud: Cloud, word: string): Promise<void> {
  const image = (await imaging.list()).find(({ id }) => shortId(id)?.toLowerCase() === word.toLowerCase());
  if (!image && !looksLikeId(word)) return;
  const fix = image
    ? `is the id of ${image.name}. Remove it with \`${removal(image.name, cloud)}\`.`
    : 'is not an image that Muster made, and Muster removes only its own. See `muster image ls`.';
  throw new MusterError('usage', `Nothing was deleted: ${word} ${fix}`);
}
