import { capacityOf, fromTemplate } from './sizes.ts';
import type { Vector } from './xml.ts';

/** A size written as a VM template, as attributes, or both: `20,cpu:2.0,disk.size:8000`. Names are in capitals. */
export interface SizeAttributes {
  template: string | undefined;
  singles: Vector;
  vectors: Record<string, Vector>;
  /** Those that are Muster's to set, as they were written. */
  ignored: string[];
}

const counts = {
  CPU: /^(?=.*[1-9])\d{1,4}(\.\d{1,4})?$/,
  VCPU: /^[1-9]\d{0,3}$/,
  MEMORY: /^[1-9]\d{1,7}$/,
  'DISK.SIZE': /^[1-9]\d{0,8}$/,
};

/** The pool's own keys decide these, as ElastiCluster's did. */
const overruled = /^(NAME|NIC(\..*)?|DISK\.IMAGE(_ID|_UID|_UNAME)?)$/;
/** With one of these a VM would be lost to its cluster, or pass for another. */
const reserved = /^(MUSTER_.*|TAGS(\..*)?|AS_UID|DISK|CONTEXT|(CPU|VCPU|MEMORY)\..*)$/;

function partsOf(size: string): string[] {
  return size.split(/[,+\n]/).flatMap((part) => part.trim() || []);
}

/** The name is undefined for the VM template. */
function readPart(part: string): { name: string | undefined; value: string } {
  const [, name = 'TEMPLATE', value = part] = /^([^:]*):(.*)$/s.exec(part) ?? [];
  const capitals = name.trim().toUpperCase();
  return { name: capitals === 'TEMPLATE' ? undefined : capitals, value: value.trim() };
}

export function isFlavor(size: string): boolean {
  return size !== fromTemplate && !capacityOf(size);
}

export function faultOfFlavor(size: string): string | null {
  if (!isFlavor(size)) return null;
  const parts = partsOf(size).map(readPart);
  if (parts.length === 0) return 'This names no VM template and no attribute. Write it like 20,memory:4096.';
  if (parts.filter(({ name }) => name === undefined).length > 1) return 'This names two VM templates. Keep one.';
  for (const { name, value } of parts) {
    if (value === '') return `${name ?? 'TEMPLATE'} has no value. Give it one, or remove it.`;
    if (name === undefined) continue;
    if (!/^[A-Z]\w*(\.[A-Z]\w*)?$/.test(name))
      return `${JSON.stringify(name)} is not an attribute's name. Write it like memory:4096 or disk.size:8000.`;
    if (reserved.test(name)) return `${name} cannot be set in a size. Remove it.`;
    if (parts.some((other) => other.name?.startsWith(`${name}.`)))
      return `${name} has both a value and parts. Remove one.`;
    if (Object.entries(counts).some(([key, pattern]) => key === name && !pattern.test(value)))
      return `${name} takes a ${name === 'CPU' ? '' : 'whole '}number above 0, and sizes are in megabytes. Correct it.`;
    // OpenNebula replaces `$NAME` in a context and in requirements, and stores each value in a CDATA section.
    if (/\$|\]\]>|[\p{Cc}\p{Cs}\uFFFE\uFFFF]/u.test(value))
      return `${name} cannot hold $, ]]> or a control character, which OpenNebula would interpret. Remove it.`;
  }
  return null;
}

/** Any size, as the attributes that it sets. A faulty one sets none. */
export function flavorOf(size: string): SizeAttributes {
  const flavor: SizeAttributes = { template: undefined, singles: {}, vectors: {}, ignored: [] };
  const capacity = capacityOf(size);
  if (capacity) {
    const cpus = String(capacity.cpus);
    return { ...flavor, singles: { CPU: cpus, VCPU: cpus, MEMORY: String(capacity.memoryMb) } };
  }
  if (!isFlavor(size) || faultOfFlavor(size)) return flavor;
  for (const { name, value } of partsOf(size).map(readPart)) {
    const [outer = '', inner] = name?.split('.') ?? [];
    if (name === undefined) flavor.template = value;
    else if (overruled.test(name)) flavor.ignored.push(name.toLowerCase());
    else if (inner === undefined) flavor.singles[outer] = value;
    else flavor.vectors[outer] = { ...flavor.vectors[outer], [inner]: value };
  }
  return flavor;
}

/** The same size, for a pool that names its VM template with the key `template`. */
export function withoutTemplate(size: string): string {
  if (flavorOf(size).template === undefined) return size;
  const attributes = partsOf(size).filter((part) => readPart(part).name !== undefined);
  return attributes.join(',') || fromTemplate;
}
