// Azure ignores case in names and ids, and gives them back in whatever case it likes.

export interface ResourceId {
  subscription: string;
  group: string;
  /** Such as `Microsoft.Network/virtualNetworks/subnets`. */
  type: string;
  /** The resource's name, after those of its parents. */
  names: string[];
}

/** Undefined if the text is not the id of a resource in a group. */
export function parseId(id: string): ResourceId | undefined {
  const match =
    /^\/subscriptions\/([\w-]+)\/resourceGroups\/([^/\s]+)\/providers\/([\w.]+)((?:\/\w+\/[^/\s]+)+)$/i.exec(id);
  if (!match) return undefined;
  const [, subscription = '', group = '', namespace = '', rest = ''] = match;
  const parts = rest.slice(1).split('/');
  const type = [namespace, ...parts.filter((_, index) => index % 2 === 0)].join('/');
  return { subscription, group, type, names: parts.filter((_, index) => index % 2 === 1) };
}

/** The group and the name that an SDK's call takes. */
export function placeOf(id: string | undefined): [group: string, name: string] {
  const { group = '', names: [name = ''] = [] } = parseId(id ?? '') ?? {};
  return [group, name];
}

export function isIdOf(type: string, id: string): boolean {
  return isSame(parseId(id)?.type, type);
}

export function groupId(subscription: string, group: string): string {
  return `/subscriptions/${subscription}/resourceGroups/${group}`;
}

/** The form in which an id is kept and looked up. */
export function keyOf(id: string | undefined): string {
  return id?.toLowerCase() ?? '';
}

export function isSame(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && keyOf(a) === keyOf(b);
}
