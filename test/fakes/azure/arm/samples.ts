import { publicKey } from '../../../contract/providers/fixtures.ts';

/** The body of a small Linux machine that makes its own interface in this subnet. */
export const aMachine = (subnetId: string, more: object = {}) => ({
  location: 'uksouth',
  properties: {
    hardwareProfile: { vmSize: 'Standard_D2s_v5' },
    storageProfile: {
      imageReference: { publisher: 'Debian', offer: 'debian-12', sku: '12-gen2', version: 'latest' },
      osDisk: { createOption: 'FromImage' },
    },
    osProfile: {
      computerName: 'theirs',
      adminUsername: 'ada',
      linuxConfiguration: {
        disablePasswordAuthentication: true,
        ssh: { publicKeys: [{ path: '/home/ada/.ssh/authorized_keys', keyData: publicKey }] },
      },
    },
    networkProfile: {
      networkApiVersion: '2020-11-01',
      networkInterfaceConfigurations: [{ name: 'nic', properties: anInterface(subnetId).properties }],
    },
    ...more,
  },
});

export const anInterface = (subnetId: string) => ({
  location: 'uksouth',
  properties: { ipConfigurations: [{ name: 'first', properties: { subnet: { id: subnetId } } }] },
});

/** Makes a group that is not Muster's, with a network in it. */
export function addForeignNetwork(
  { send }: { send(method: string, path: string, body?: unknown): any },
  name = 'Theirs',
) {
  const location = 'uksouth';
  const group: string = send('PUT', `/resourceGroups/${name}`, { location }).id;
  const subnets = [{ name: 'main', properties: { addressPrefix: '172.20.0.0/24' } }];
  const properties = { addressSpace: { addressPrefixes: ['172.20.0.0/16'] }, subnets };
  const network: string = send('PUT', `${group}/providers/Microsoft.Network/virtualNetworks/net`, {
    location,
    properties,
  }).id;
  return { group, network, subnet: `${network}/subnets/main` };
}

/** Makes a capacity reservation group, or changes its reservations, and answers with its id. */
export function addReservations(
  azure: { send(method: string, path: string, body: unknown): any },
  reservations: { size: string; zone?: string; capacity: number }[],
  location = 'uksouth',
): string {
  const { id: group } = azure.send('PUT', `/resourceGroups/reserved-${location}`, { location });
  const id = `${group}/providers/Microsoft.Compute/capacityReservationGroups/held`;
  const zones = reservations.flatMap(({ zone }) => zone ?? []);
  azure.send('PUT', id, { location, ...(zones.length > 0 && { zones: [...new Set(zones)] }) });
  for (const { size, zone, capacity } of reservations) {
    const body = { location, sku: { name: size, capacity }, ...(zone && { zones: [zone] }) };
    azure.send('PUT', `${id}/capacityReservations/${size}${zone ?? ''}`, body);
  }
  return id;
}
