import { listAll as listInterfaces } from '@azure/arm-network/api/networkInterfaces';
import { listAll as listAddresses } from '@azure/arm-network/api/publicIPAddresses';
import { MusterError } from '../../../base/errors.ts';
import { plural, printable } from '../../../base/wording.ts';
import type { Template } from '../../../model/template.ts';
import { isSame, keyOf, parseId } from '../ids.ts';
import { primaryOf } from '../machines.ts';
import { collect } from '../pages.ts';
import type { AzureSession } from '../session.ts';

/** New nodes join the subnet that most of the machines are in, unless the template names one. */
export async function joinNetworkOf(
  { arm }: AzureSession,
  template: Template,
  ids: readonly string[],
): Promise<{ template: Template; notes: string[] }> {
  if (ids.length === 0) return { template, notes: [] };
  const [nics, addresses] = await Promise.all([collect(listInterfaces(arm)), collect(listAddresses(arm))]);
  const configurations = ids.flatMap((id) => {
    const nic = primaryOf(nics.filter(({ virtualMachine }) => isSame(virtualMachine?.id, id)));
    return primaryOf(nic?.ipConfigurations) ?? [];
  });
  const subnets = configurations.flatMap(({ subnet }) => subnet?.id ?? []);
  const countIn = (subnet: string): number => subnets.filter((other) => isSame(other, subnet)).length;
  const { network } = template;
  const [subnet] =
    network.kind === 'existing' ? network.ids : [...new Set(subnets)].toSorted((a, b) => countIn(b) - countIn(a));
  if (subnet === undefined)
    throw new MusterError(
      'invalid',
      'Azure shows no interface of these machines, so their subnet is not known. Let the credentials read their network, or name it in network.existing.',
    );

  const used = new Set(configurations.map(({ publicIPAddress }) => keyOf(publicIPAddress?.id)));
  const dynamic = addresses.filter((it) => used.has(keyOf(it.id)) && isSame(it.publicIPAllocationMethod, 'Dynamic'));
  const { group, names = [] } = parseId(subnet) ?? {};
  const apart = ids.length - countIn(subnet);
  const notes = [
    `New nodes join the subnet ${names.join('/')} of the resource group ${group}, and are created in a resource group that Muster manages.`,
    ...(apart > 0
      ? [`That is not the subnet of ${plural(apart, 'machine')}, so new nodes may be unable to reach them.`]
      : []),
    ...(dynamic.length > 0
      ? [`The public address of ${plural(dynamic.length, 'machine')} is dynamic, and changes after \`power off\`.`]
      : []),
    "Each VM is set to delete its OS disk, interface and address when it is deleted. `destroy` leaves the rest of ElastiCluster's group, with its network and storage accounts.",
  ];
  return {
    template: { ...template, network: { kind: 'existing', ids: [subnet], sshFrom: network.sshFrom } },
    notes: notes.map((note) => printable(note)),
  };
}
