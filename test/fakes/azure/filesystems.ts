import { accountType } from './arm/storage-accounts.ts';
import type { TestAzure } from './server.ts';

/** What the provider and fault suites ask of a cloud's file systems. */
export function filesystemsIn(azure: TestAzure) {
  return {
    filesystems: async () =>
      azure
        .resources(accountType)
        .map(({ id, properties }) => ({ id, mountTargets: properties.privateEndpointConnections.length })),
    async addForeignFilesystem(): Promise<string> {
      const { location } = azure;
      const id = `${azure.send('PUT', '/resourceGroups/TheirFiles', { location }).id}/providers/${accountType}/theirs`;
      azure.send('PUT', id, { location, kind: 'FileStorage', sku: { name: 'Premium_LRS' } });
      const properties = { shareQuota: 100, enabledProtocols: 'NFS' };
      azure.send('PUT', `${id}/fileServices/default/shares/files`, { properties });
      return id;
    },
  };
}
