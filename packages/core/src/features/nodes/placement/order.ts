import type { Fault } from '../../../base/errors.ts';
import type { Market } from '../../../model/placement.ts';

/** One way to get a machine. The zone is null where the cloud chooses. */
export interface Choice {
  market: Market;
  type: string;
  zone: string | null;
}

/** A choice that gave too few machines, for lack of capacity or of quota. */
export interface Refusal {
  choice: Choice;
  fault: Fault;
}

/** Nodes that are asked for together. */
export interface Need {
  numbers: number[];
  /** In order of preference. */
  types: string[];
  /** The zone that their addresses or volumes are in. Null is the pool's home. */
  zone?: string | null | undefined;
  refused: readonly Refusal[];
}

/** Each list is in order of preference. */
export interface Options {
  markets: readonly Market[];
  types: readonly string[];
  zones: readonly (string | null)[];
  isOffered: (choice: Choice) => boolean;
  /** Whether it had no capacity a short while ago. */
  wasFull: (choice: Choice) => boolean;
}

/**
 * What is left to try, best first: by market, within a market by size, and within a size by zone. What was full comes
 * after all that was not. A quota is the region's, so one refusal by it rules out that market and size in every zone.
 */
export function choicesLeft(options: Options, refused: readonly Refusal[]): Choice[] {
  const { markets, types, zones, isOffered, wasFull } = options;
  const isRuledOut = ({ market, type, zone }: Choice): boolean =>
    refused.some(
      ({ choice, fault }) =>
        choice.market === market && choice.type === type && (choice.zone === zone || fault.kind === 'quota'),
    );
  return markets
    .flatMap((market) => [...new Set(types)].flatMap((type) => zones.map((zone) => ({ market, type, zone }))))
    .filter((choice) => isOffered(choice) && !isRuledOut(choice))
    .sort((a, b) => Number(wasFull(a)) - Number(wasFull(b)));
}
