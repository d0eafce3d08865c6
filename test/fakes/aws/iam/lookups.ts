import { type Call, type Forward, listParam, parseXml } from '../proxy/wire.ts';
import type { Lookups } from './requests.ts';

/** Reads from moto what a policy's conditions need. `forget` must see every call, so that no stale tag is used. */
export function openLookups(
  forward: Forward,
  others: Pick<Lookups, 'stackOf' | 'filesystemOf'>,
): Lookups & { forget(call: Call): void } {
  const known = new Map<string, Record<string, string>>();
  async function ask({ region }: Call, Action: string, filter: string, values: string[]) {
    const params = {
      Action,
      Version: '2016-11-15',
      'Filter.1.Name': filter,
      ...Object.fromEntries(values.map((value, index) => [`Filter.1.Value.${index + 1}`, value])),
    };
    const headers = {
      authorization: `AWS4-HMAC-SHA256 Credential=AKIATESTING/20250101/${region}/ec2/aws4_request`,
      'content-type': 'application/x-www-form-urlencoded',
    };
    return parseXml(await forward({ service: 'ec2', region, action: Action, params, headers }))[`${Action}Response`];
  }
  return {
    ...others,
    async tagsOf(call, ids) {
      const unknown = ids.filter((id) => !known.has(id));
      const { tagSet } = unknown.length > 0 ? await ask(call, 'DescribeTags', 'resource-id', unknown) : { tagSet: {} };
      for (const { resourceId, key, value } of tagSet?.item ?? [])
        known.set(resourceId, { ...known.get(resourceId), [key]: value ?? '' });
      return known;
    },
    async tableOfAssociation(call, id) {
      const { routeTableSet } = await ask(call, 'DescribeRouteTables', 'association.route-table-association-id', [id]);
      return routeTableSet?.item?.[0].routeTableId;
    },
    forget(call) {
      if (/^(Create|Delete)Tags$/.test(call.action)) for (const id of listParam(call, 'ResourceId')) known.delete(id);
    },
  };
}
