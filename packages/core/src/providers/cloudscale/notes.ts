import type { Template } from '../../model/template.ts';

export const noteOnCost =
  'Cost: cloudscale.ch bills a server in full while it is off. To stop paying, remove the server.';

const dhcpAddresses = 154;

/** What a template would get on other clouds and does not get here. */
export function* notesOn({ network, pools }: Template): Iterable<string> {
  const privatePools = pools.flatMap(({ name, publicIp }) => (publicIp ? [] : name)).join(', ');
  if (pools.some(({ publicIp }) => publicIp))
    yield 'cloudscale.ch has no firewall, so network.ssh_from takes effect only when a setup installs one on the nodes.';
  if (privatePools) {
    yield network.kind === 'own'
      ? `Muster creates no NAT on cloudscale.ch, and ignores network.nat: ${privatePools} will have no outbound access to the internet or to package mirrors. Set \`public_ip: true\` to give them access.`
      : `With no public address, ${privatePools} can reach the internet only if the network that they join has a gateway.`;
  }
  yield noteOnCost;
  if (pools.reduce((sum, { count }) => sum + count, 0) > dhcpAddresses)
    yield `cloudscale.ch assigns only .101 to .254 of a subnet, so more than ${dhcpAddresses} nodes may not all get an address.`;
}
