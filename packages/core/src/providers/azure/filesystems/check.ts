import { printable } from '../../../base/wording.ts';
import type { TemplateProblem } from '../../../cloud/definition.ts';
import type { NewFilesystem } from '../../../cloud/filesystems.ts';
import { managedOf } from '../../../model/filesystem.ts';
import type { Template } from '../../../model/template.ts';
import { isSame } from '../ids.ts';

/** The SKUs that have NFS and are billed by their size alone. The first is the default. */
const shareTypes = ['Premium_LRS', 'Premium_ZRS'] as const;

export const smallestShareGb = 100;
const largestShareGb = 102_400;

/** In Azure's own spelling. Undefined if it is no type of file system. */
export function shareTypeOf(text: string | null): string | undefined {
  return shareTypes.find((type) => isSame(type, text ?? shareTypes[0]));
}

export function usualFilesystem({ sizeGb, type }: Pick<NewFilesystem, 'sizeGb' | 'type'>): {
  sizeGb: number;
  type: string;
} {
  return { sizeGb: sizeGb ?? smallestShareGb, type: shareTypeOf(type) ?? type ?? shareTypes[0] };
}

export function faultOfType(text: string): string {
  return `${printable(text)} is not a type of file system on Azure. Choose from: ${shareTypes.join(', ')}.`;
}

export function faultOfSize(sizeGb: number | null): string | undefined {
  if (sizeGb === null || (sizeGb >= smallestShareGb && sizeGb <= largestShareGb)) return undefined;
  return `A file system on Azure has ${smallestShareGb} to ${largestShareGb} GB. Choose another size.`;
}

export function* reviewFilesystems(template: Template): Iterable<TemplateProblem> {
  for (const { name, origin } of managedOf(template)) {
    const message = faultOfSize(origin.sizeGb);
    if (message) yield { path: ['filesystems', name, 'size'], message };
    if (origin.type !== null && !shareTypeOf(origin.type))
      yield { path: ['filesystems', name, 'type'], message: faultOfType(origin.type) };
  }
}

export function* notesOnFilesystems(template: Template): Iterable<string> {
  const names = managedOf(template)
    .map(({ name }) => name)
    .join(', ');
  if (!names) return;
  yield `Cost: Azure bills a private endpoint for each file system (${names}), which the estimate leaves out: about 0.01 USD an hour until the cluster is destroyed, and as much for each GB that is read or written.`;
  if (template.network.kind === 'existing')
    yield `NFS has no sign-in, and Muster does not change an existing subnet. So whatever can reach that subnet can read and write ${names}, unless its own rules for private endpoints say otherwise.`;
}
