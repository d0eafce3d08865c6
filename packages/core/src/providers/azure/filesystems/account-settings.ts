/** The properties that ARM and its SDK spell alike. */
const closed = {
  publicNetworkAccess: 'Disabled',
  allowSharedKeyAccess: false,
  allowBlobPublicAccess: false,
  allowCrossTenantReplication: false,
  minimumTlsVersion: 'TLS1_2',
} as const;

const denyAll = { defaultAction: 'Deny', bypass: 'None' } as const;

/** "Secure transfer required" would refuse Linux's own NFS client, which has no TLS for Azure. */
export const accountProperties = { ...closed, networkRuleSet: denyAll, enableHttpsTrafficOnly: false } as const;

/** The same, as a template writes them. */
export const templateProperties = { ...closed, networkAcls: denyAll, supportsHttpsTrafficOnly: false } as const;

export const accountKind = 'FileStorage';
