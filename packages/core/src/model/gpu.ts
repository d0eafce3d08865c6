/** A type's GPUs. What the cloud does not tell is null. */
export interface Gpus {
  count: number;
  /** In lower case, such as `nvidia`. */
  vendor: string | null;
  model: string | null;
  /** Of each one. */
  memoryMb: number | null;
}

/** A GPU as someone has named it. With no `words` it is any model. */
export interface GpuName {
  words: string[];
  vendor: string | undefined;
  memoryGb: number | undefined;
  count: number | undefined;
}

const vendors = new Map([
  ['nvidia', 'nvidia'],
  ['tesla', 'nvidia'],
  ['amd', 'amd'],
  ['radeon', 'amd'],
  ['instinct', 'amd'],
]);

/** Makers count a card's memory in decimal units and before ECC, so that one of 24 GB is listed with 22. */
const memoryTolerance = 0.9;

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[a-z\d]+/g) ?? [];
}

/** Reads `a100`, `A100-80GB`, `nvidia t4` and `any`, with a count as in `a100:4`, `4xa100` or `4`. */
export function parseGpuName(text: string): GpuName {
  const counted = /^(\d{1,2})(?:$| ?x ?(.*))|^(.*): ?(\d{1,4})$/is.exec(text.trim());
  const name = counted ? (counted[2] ?? counted[3] ?? '') : text;
  const memory = /(?<![a-z\d])(\d{1,4}) ?g(?:i?b)?(?![a-z\d])/i.exec(name);
  const words = wordsOf(memory ? name.replace(memory[0], ' ') : name);
  return {
    words: words.filter((word) => !vendors.has(word) && !/^(any|gpus?)$/.test(word)),
    vendor: words.map((word) => vendors.get(word)).find(Boolean),
    memoryGb: memory ? Number(memory[1]) : undefined,
    count: counted ? Number(counted[1] ?? counted[4]) : undefined,
  };
}

/** Goes by whole words, so that `a10` is no A100. The count is not compared. */
export function isGpuNamed({ vendor, model, memoryMb }: Gpus, name: GpuName): boolean {
  if (name.vendor !== undefined && name.vendor !== vendor && (vendor !== null || name.words.length === 0)) return false;
  if (name.memoryGb !== undefined && (memoryMb ?? 0) < name.memoryGb * 1024 * memoryTolerance) return false;
  const own = wordsOf(model ?? '');
  const runs = own.flatMap((_, start) =>
    own.slice(start).map((__, more) => own.slice(start, start + more + 1).join('')),
  );
  // AWS's own variants of the A10 and the T4 end in a G.
  const has = (word: string): boolean => runs.includes(word) || runs.includes(`${word}g`);
  return name.words.every(has) || has(name.words.join(''));
}

/** `4x A100 80GB`, which `parseGpuName` reads. */
export function formatGpus({ count, model, memoryMb }: Gpus): string {
  return [`${count}x`, model ?? 'GPU', ...(memoryMb === null ? [] : [`${Math.round(memoryMb / 1024)}GB`])].join(' ');
}
