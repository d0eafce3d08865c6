import type { TestAzure } from '../server.ts';
import { addForeignNetwork, aMachine } from './samples.ts';

/** A group as ElastiCluster leaves one: each VM has an interface, an address, a disk and a storage account that outlive it. */
export function addInheritedCluster(azure: TestAzure, cluster: string, nodes: string[]) {
  const { send, location } = azure;
  const { group, network, subnet } = addForeignNetwork(azure, cluster);
  const put = (path: string, body: object): string => {
    const id = `${group}/providers/Microsoft.${path}`;
    send('PUT', id, { location, ...body });
    return id;
  };
  const machines = nodes.map((node) => {
    const name = `${cluster}-${node}`;
    const account = put(`Storage/storageAccounts/boot${node}`, {});
    const address = put(`Network/publicIPAddresses/${name}-public-ip`, {
      sku: { name: 'Basic' },
      properties: { publicIPAllocationMethod: 'Dynamic' },
    });
    const properties = { subnet: { id: subnet }, publicIPAddress: { id: address } };
    const nic = put(`Network/networkInterfaces/${name}-nic`, {
      properties: { ipConfigurations: [{ name: 'first', properties }] },
    });
    const body = aMachine(subnet, { networkProfile: { networkInterfaces: [{ id: nic }] } });
    Object.assign(body.properties.storageProfile.osDisk, { name: `${name}-disk` });
    const id = put(`Compute/virtualMachines/${name}`, { ...body, tags: { team: 'physics' } }).toLowerCase();
    return { id, recorded: `${cluster}/${name}`, nic, address, account };
  });
  return { group, network, subnet, machines, put };
}
