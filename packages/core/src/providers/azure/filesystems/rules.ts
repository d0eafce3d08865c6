import type { SecurityRule } from '@azure/arm-network/models/common';
import { keyOf } from '../ids.ts';

const prefix = 'muster-files-';
/** Below those of a gateway's rules, which let its peers into the whole network. */
const firstPriority = 150;

export function isFilesystemRule({ name }: { name?: string | undefined }): boolean {
  return keyOf(name).startsWith(prefix);
}

/** A security group's rules, with those that let only NFS from `sources` reach the members of an application security group. */
export function withFilesystemRules(present: SecurityRule[], sources: string[], groupId: string): SecurityRule[] {
  const others = present.filter((rule) => !isFilesystemRule(rule));
  const [allowAt, denyAt] = Array.from({ length: others.length + 2 }, (_, index) => firstPriority + index).filter(
    (priority) => !others.some((rule) => rule.priority === priority),
  );
  const rule = { direction: 'Inbound', sourcePortRange: '*', destinationApplicationSecurityGroups: [{ id: groupId }] };
  const nfs = { protocol: 'Tcp', sourceAddressPrefixes: sources, destinationPortRange: '2049' };
  const anything = { protocol: '*', sourceAddressPrefix: '*', destinationPortRange: '*' };
  return [
    ...others,
    { ...rule, ...nfs, name: `${prefix}nodes`, access: 'Allow', priority: allowAt },
    { ...rule, ...anything, name: `${prefix}others`, access: 'Deny', priority: denyAt },
  ];
}
