import { needsSetup, type Pool, type Template } from '../../model/template.ts';

export const noteOnCost = 'Cost: cloudscale.ch bills a server in full while it is off. Only removing it ends that.';

const dhcpAddresses = 154;

function named(pools: readonly Pool[], test: (pool: Pool) => boolean): string {
  return pools.flatMap((pool) => (test(pool) ? pool.name : [])).join(', ');
}

/** What a template would get on other clouds and does not get here. */
export function* notesOn(template: Template): Iterable<string> {
  const { network, pools } = template;
  const [open, privatePools] = [named(pools, (pool) => pool.publicIp), named(pools, (pool) => !pool.publicIp)];
  if (open) {
    yield needsSetup(template)
      ? 'cloudscale.ch has no firewall, so network.ssh_from, and any edit of it, takes effect only once a setup has put it on the nodes.'
      : `cloudscale.ch has no firewall, and this template has no setup to put one on ${open}, so network.ssh_from has no effect. \`groups: [common]\` in a pool gives it one.`;
  }
  if (privatePools) {
    yield network.kind === 'own'
      ? `Muster makes no NAT on cloudscale.ch, whatever network.nat says: ${privatePools} will have no outbound access to the internet or to package mirrors. \`public_ip: true\` gives them that.`
      : `With no public address, ${privatePools} can reach the internet only if the network that they join has a gateway.`;
  }
  yield noteOnCost;
  if (pools.reduce((sum, { count }) => sum + count, 0) > dhcpAddresses)
    yield `cloudscale.ch assigns only .101 to .254 of a subnet, so more than ${dhcpAddresses} nodes may not all get an address.`;
}
