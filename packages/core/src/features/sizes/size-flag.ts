import { MusterError } from '../../base/errors.ts';
import type { Input } from '../../engine/commands/command.ts';
import { isWishText } from '../../model/size-wish.ts';

/** The value of `--size`, for one node. */
export function sizeFlagOf({ values }: Input): string | undefined {
  const size = values.get('size');
  if (size === undefined || !isWishText(size)) return size;
  throw new MusterError(
    'usage',
    '--size takes a type or a generic size, and no wish. Find a type with `muster sizes`, or put the wish in the pool.',
  );
}
