import { stateOf } from './machines.ts';
import type { DemoSettings } from './settings.ts';
import type { DemoMachine, DemoState } from './state.ts';

/** What a limit can tell machines apart by. */
export type Kind = Pick<DemoMachine, 'type' | 'zone' | 'market' | 'reservation'>;

/** How many more machines of a kind there can be, not counting the one with the id `except`, and why no more. */
export type Room = (kind: Kind, except?: string) => { left: number; shortage: string };

export async function readRoom(settings: DemoSettings, cloudState: DemoState, now: number): Promise<Room> {
  const { capacity, capacities } = settings;
  const isLimited = capacity !== Infinity || Object.keys(capacities).length > 0;
  const live = (isLimited ? await cloudState.clusters() : [])
    .flatMap(([, { machines }]) => machines)
    .filter((machine) => !machine.dropped && stateOf(machine, now) !== 'gone');
  return (kind, except) => {
    const left = (words: string, most: number): number =>
      Math.max(0, most - live.filter((machine) => machine.id !== except && matches(machine, words)).length);
    let least = {
      left: left(kind.type, capacity),
      shortage: `has no more ${kind.type} (a simulated limit of ${capacity}). Raise its \`capacity\`.`,
    };
    for (const [words, most] of Object.entries(capacities)) {
      if (!matches(kind, words) || left(words, most) >= least.left) continue;
      const shortage = `has no more ${kind.market} ${kind.type} in ${kind.zone} (a simulated limit of ${most} for ${words}). Raise that in its \`capacities\`.`;
      least = { left: left(words, most), shortage };
    }
    return least;
  };
}

function matches({ type, zone, market, reservation }: Kind, words: string): boolean {
  return words.split(/\s+/).every((word) => [type, zone, market, reservation].includes(word));
}
