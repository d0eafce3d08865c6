import * as z from 'zod';
import { ArmError } from './errors.ts';
import { groupId } from './ids.ts';
import type { AzureSession } from './session.ts';

const patterns = z.array(z.string()).nullish();
/** One entry for each of the caller's roles. */
const pageSchema = z.object({
  value: z.array(z.object({ actions: patterns, notActions: patterns })),
  nextLink: z.string().nullish(),
});
type RolePermission = z.infer<typeof pageSchema>['value'][number];

/** Completes a sentence on why a group that looks empty stays. */
export const lacksReadAccess = 'these credentials lack `*/read`, so Azure may not be showing all that it holds';

/** Azure leaves what the caller cannot read out of a group's listing, and deletes it with the group all the same. */
export async function seesAllIn({ arm }: AzureSession, group: string): Promise<boolean> {
  const scope = groupId(arm.subscriptionId, encodeURIComponent(group));
  let link: string | null | undefined = `${scope}/providers/Microsoft.Authorization/permissions?api-version=2022-04-01`;
  try {
    while (link) {
      const { value, nextLink } = pageSchema.parse((await arm.pathUnchecked(link).get()).body);
      if (value.some(readsAll)) return true;
      link = nextLink;
    }
  } catch (error) {
    if (!(error instanceof ArmError) || error.status !== 403) throw error;
  }
  return false;
}

function readsAll({ actions, notActions }: RolePermission): boolean {
  const isGranted = actions?.some((pattern) => /^\*(\/read)?$/i.test(pattern)) ?? false;
  return isGranted && !notActions?.some((pattern) => /(\*|read)$/i.test(pattern));
}
