import { contains, formatCidr, overlap, parseCidr, roomIn } from '../base/cidr.ts';
import { defined } from '../base/defined.ts';
import { cidr, flag, listOf, text } from '../cloud/config/values.ts';
import type { Network } from '../model/template.ts';
import { readGateway } from './gateway.ts';
import type { Section } from './section.ts';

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
    section.report(
      [key],
      'This key does not apply to an `existing` network, which keeps its own settings. Remove one of the two keys.',
    );
  if (section.has('gateway'))
    section.report(
      ['gateway'],
      'A gateway needs a network that Muster creates, so that Muster can set its routes. Remove `existing`.',
    );
  const ids = section.optional('existing', listOf(text));
  if (ids?.length === 0) section.report(['existing'], 'This list is empty. Name what to join, or remove the key.');
  return ids?.length ? { kind: 'existing', ids, sshFrom } : undefined;
}

function readOwn(section: Section, nodes: number, sshFrom: string[]): Network | undefined {
  const nat = section.optional('nat', flag) ?? true;
  const gateway = readGateway(section);
  const auto = section.says('cidr', 'auto') || undefined;
  const whole = parseCidr(section.has('cidr') && !auto ? (section.optional('cidr', cidr) ?? '') : defaultCidr);
  if (auto && section.has('subnet')) {
    section.report(['subnet'], 'With `cidr: auto`, the subnet is picked too. Remove this key, or give a cidr.');
    return undefined;
  }
  // Half is left over, for the subnets that a provider adds of its own.
  const half = whole && { first: whole.first, bits: Math.min(32, whole.bits + 1) };
  const subnet = section.has('subnet') ? parseCidr(section.optional('subnet', cidr) ?? '') : half;
  if (!whole || !subnet) return undefined;

  if (!contains(whole, subnet)) {
    const fix = `Choose a range inside it, such as ${formatCidr({ first: whole.first, bits: Math.max(subnet.bits, half?.bits ?? 0) })}.`;
    section.report(['subnet'], `${formatCidr(subnet)} lies outside the network's cidr, ${formatCidr(whole)}. ${fix}`);
    return undefined;
  }
  if (roomIn(subnet) < nodes) {
    const cause = `The subnet ${formatCidr(subnet)} is too small: it has room for ${roomIn(subnet)} nodes, and the pools ask for ${nodes}.`;
    const bits = 32 - Math.ceil(Math.log2(nodes + 5));
    section.report([section.has('subnet') ? 'subnet' : 'cidr'], `${cause} It must be a /${bits} or larger.`);
  }
  if (gateway?.role === 'hub' && !auto && overlap(gateway.peerRange, formatCidr(whole))) {
    const cause = `The peer_range, ${gateway.peerRange}, overlaps the network's cidr, ${formatCidr(whole)}.`;
    section.report(['gateway'], `${cause} Change one of them.`);
  }
  const ranges = { cidr: formatCidr(whole), subnet: formatCidr(subnet) };
  return { kind: 'own', ...ranges, nat, sshFrom, ...defined({ auto, gateway }) };
}
