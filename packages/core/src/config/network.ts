import { contains, formatCidr, parseCidr, roomIn } from '../model/cidr.ts';
import type { Network } from '../model/template.ts';
import type { Section } from './section.ts';
import { cidr, flag, listOf, text } from './values.ts';

const defaultCidr = '10.0.0.0/16';

/** Undefined if the ranges are unsound. `nodes` is how many the subnet must hold. */
export function readNetwork(section: Section, nodes: number): Network | undefined {
  const sshFrom = section.optional('ssh_from', listOf(cidr)) ?? [];
  const ownKeys = ['cidr', 'subnet', 'nat'].filter((key) => section.has(key));
  const network = section.has('existing') ? readExisting(section, ownKeys, sshFrom) : readOwn(section, nodes, sshFrom);
  section.close();
  return network;
}

function readExisting(section: Section, ownKeys: string[], sshFrom: string[]): Network | undefined {
  for (const key of ownKeys)
    section.complain([key], 'A network that is joined with `existing` keeps its own. Remove one of the two keys.');
  const ids = section.optional('existing', listOf(text));
  if (ids?.length === 0) section.complain(['existing'], 'This list is empty. Name what to join, or remove the key.');
  return ids?.length ? { kind: 'existing', ids, sshFrom } : undefined;
}

function readOwn(section: Section, nodes: number, sshFrom: string[]): Network | undefined {
  const nat = section.optional('nat', flag) ?? true;
  const whole = parseCidr(section.has('cidr') ? (section.optional('cidr', cidr) ?? '') : defaultCidr);
  // Half is left over, for the subnets that a provider adds of its own.
  const half = whole && { first: whole.first, bits: Math.min(32, whole.bits + 1) };
  const subnet = section.has('subnet') ? parseCidr(section.optional('subnet', cidr) ?? '') : half;
  if (!whole || !subnet) return undefined;

  if (!contains(whole, subnet)) {
    const fix = `Choose a range inside it, such as ${formatCidr({ first: whole.first, bits: Math.max(subnet.bits, half?.bits ?? 0) })}.`;
    section.complain(['subnet'], `${formatCidr(subnet)} lies outside the network's cidr, ${formatCidr(whole)}. ${fix}`);
    return undefined;
  }
  if (roomIn(subnet) < nodes) {
    const cause = `The subnet ${formatCidr(subnet)} is too small: it has room for ${roomIn(subnet)} nodes, and the pools ask for ${nodes}.`;
    const bits = 32 - Math.ceil(Math.log2(nodes + 5));
    section.complain([section.has('subnet') ? 'subnet' : 'cidr'], `${cause} It must be a /${bits} or larger.`);
  }
  return { kind: 'own', cidr: formatCidr(whole), subnet: formatCidr(subnet), nat, sshFrom };
}
