import { printable } from '../base/wording.ts';
import type { Network } from '../model/template.ts';
import type { TemplateProblem } from './definition.ts';

/** In `network.existing`: whatever the cloud would give a machine that names no network. */
export const defaultNetwork = 'default';

/** `chosen` is a pool's `networks`, which picks among those that its cluster joins. */
export function* reviewPoolNetworks(
  chosen: readonly string[] | undefined,
  network: Network,
): Iterable<TemplateProblem> {
  const path = ['networks'];
  if (chosen?.length === 0)
    yield { path, message: 'This list is empty. Name some of network.existing, or remove the key.' };
  for (const name of chosen ?? []) {
    if (network.kind === 'existing' && network.ids.includes(name)) continue;
    yield { path, message: printable(`${name} is not in network.existing. Add it there, or remove it here.`) };
  }
}

/** The entries of `network.existing` that a pool uses, in the pool's order. Empty in a cluster's own network. */
export function poolNetworks(chosen: readonly string[] | undefined, network: Network): readonly string[] {
  return network.kind === 'existing' ? (chosen ?? network.ids) : [];
}
