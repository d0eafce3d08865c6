import { suggest } from '../../../base/suggest.ts';
import { printable } from '../../../base/wording.ts';
import type { TemplateProblem } from '../../../cloud/definition.ts';
import { within } from '../../../cloud/findings.ts';
import type { Filesystem } from '../../../model/filesystem.ts';
import type { Template } from '../../../model/template.ts';
import { efsTypes } from './types.ts';

export const hasNoSize = 'EFS grows with its data, and has no size to set.';

export function reviewFilesystems({ filesystems = [] }: Template): TemplateProblem[] {
  return filesystems.flatMap(({ name, origin }) => within(['filesystems', name], reviewOrigin(origin)));
}

function* reviewOrigin(origin: Filesystem['origin']): Iterable<TemplateProblem> {
  if (origin.kind === 'lustre' && !/^fs-[\da-f]{8,18}$/.test(origin.id)) {
    const message = `${printable(origin.id)} is not the id of an FSx file system. Write it like fs-0123456789abcdef0.`;
    yield { path: ['lustre'], message };
  }
  if (origin.kind !== 'managed') return;
  if (origin.sizeGb !== null) yield { path: ['size'], message: `${hasNoSize} Remove \`size\`.` };
  if (origin.type !== null && !efsTypes.has(origin.type)) yield { path: ['type'], message: unknownType(origin.type) };
}

export function unknownType(type: string): string {
  return `${printable(type)} is not a type of file system that Muster makes on AWS. ${suggest(type, [...efsTypes.keys()])}`;
}
