import { overlap } from '../../base/cidr.ts';
import { MusterError } from '../../base/errors.ts';
import { rangeOf } from '../../model/link.ts';
import type { Template } from '../../model/template.ts';
import type { Members } from './members.ts';
import type { Spoke } from './spokes.ts';

export type CanSee = (cluster: string) => boolean;

export function nameShown({ kind, name }: Pick<Spoke, 'kind' | 'name'>, sees: CanSee): string {
  return kind === 'client' && !sees(name) ? 'a cluster that you cannot see' : name;
}

/** The ranges that are spoken for at a hub, each with its holder in words. */
export function claimsOf({ hub, settings }: Members, spokes: readonly Spoke[], sees: CanSee): [string, string][] {
  return [
    [rangeOf(hub), `the hub ${hub.name}`],
    [settings.peerRange, `the peer_range of ${hub.name}`],
    ...spokes.flatMap((spoke) =>
      spoke.ranges.map((range): [string, string] => [range, `${nameShown(spoke, sees)}, which has joined ${hub.name}`]),
    ),
  ];
}

/** Refuses a newcomer that shares a range, a name or a key with the hub or with any of `spokes` but itself. */
export function requireDistinct(members: Members, spokes: readonly Spoke[], newcomer: Spoke, sees: CanSee): void {
  const { hub } = members;
  const isClient = newcomer.kind === 'client';
  const others = spokes.filter((spoke) => spoke !== newcomer);
  const claims = claimsOf(members, others, sees);
  const fixFor = (rival: Spoke | undefined): string =>
    rival?.foreign && sees(rival.name)
      ? ` If that is gone, drop it with \`muster vpn rm ${hub.name} ${rival.name}\`.`
      : '';
  for (const range of isClient ? newcomer.ranges : newcomer.ranges.slice(1)) {
    const [taken, holder] = claims.find(([claimed]) => overlap(claimed, range)) ?? [];
    if (taken === undefined) continue;
    const fix = isClient ? 'Give its template another network.cidr, or `cidr: auto`.' : 'Give other --routes.';
    throw new MusterError(
      'refused',
      `${newcomer.name} (${range}) overlaps ${holder} (${taken}). ${fix}${fixFor(others.find(({ ranges }) => ranges.includes(taken)))}`,
    );
  }
  const sameName = others.find(({ name }) => name === newcomer.name);
  if (sameName) {
    const cause = `${hub.name} has a ${sameName.kind} named ${newcomer.name} already.`;
    throw new MusterError('refused', `${cause} Choose another name.${fixFor(sameName)}`);
  }
  const duplicate = others.find(
    ({ publicKey, ranges }) =>
      (publicKey !== null && publicKey === newcomer.publicKey) || ranges[0] === newcomer.ranges[0],
  );
  if (duplicate) {
    const shared = duplicate.publicKey === newcomer.publicKey ? 'key' : 'address';
    throw new MusterError(
      'refused',
      `${newcomer.name} has the ${shared} of ${nameShown(duplicate, sees)}, and each peer of ${hub.name} needs its own.`,
    );
  }
}

// Docker takes 172.17 and up on every host that has it, and 10.0 is what a template has by default.
const candidates = [...Array.from({ length: 255 }, (_, index) => `10.${index + 1}`), '10.0', '172.16'];

/** Gives `cidr: auto` a /16 that is clear of all that is `taken` and, if any such is left, of all that is `avoided`. */
export function withFreeRange(template: Template, taken: readonly string[], avoided: readonly string[]): Template {
  const { network } = template;
  if (network.kind !== 'own' || !network.auto) return template;
  const clearOf = (ranges: readonly string[]) => (start: string) =>
    !ranges.some((range) => overlap(range, `${start}.0.0/16`));
  const start = candidates.find(clearOf([...taken, ...avoided])) ?? candidates.find(clearOf(taken));
  if (start === undefined)
    throw new MusterError(
      'refused',
      `${template.name}.network.cidr: No /16 of 10.0.0.0/8 is free at the hub. Write a range in place of auto.`,
    );
  return { ...template, network: { ...network, cidr: `${start}.0.0/16`, subnet: `${start}.0.0/17` } };
}
