import * as z from 'zod';
import { defined } from '../base/defined.ts';
import { listOf, scalar, text, wholeNumber } from '../cloud/config/values.ts';
import { parseGpuName } from '../model/gpu.ts';
import { type CpuArchitecture, formatSize, type SizeWish } from '../model/size-wish.ts';
import type { Pool } from '../model/template.ts';
import { isMapping, type KeyProblem, Section } from './section.ts';

const architectureNames = new Map<string, CpuArchitecture>([
  ...['x86_64', 'x86-64', 'x86', 'x64', 'amd64'].map((name) => [name, 'x86_64'] as const),
  ...['arm64', 'aarch64', 'arm'].map((name) => [name, 'arm64'] as const),
]);

const gigabytes = scalar('an amount of memory', 'Write it in gigabytes, such as 64 or 0.5.', (value) => {
  const amount = Number(/^(\d{1,5}(?:\.\d{1,2})?) ?(?:G|GB|GiB)?$/i.exec(value)?.[1]);
  return amount >= 0.125 ? amount : undefined;
});

const gpuModel = scalar('a model of GPU', 'Write it like a100, a100-80gb or t4:2, or write any.', (value) => {
  const isName = /^[a-z\d][\w .-]{0,39}(: ?\d{1,4})?$/i.test(value) && !/^(true|false|yes|no|none)$/i.test(value);
  return isName && parseGpuName(value).count !== 0 ? value : undefined;
});

const architecture = scalar('an architecture', 'Write x86_64 or arm64.', (value) =>
  architectureNames.get(value.toLowerCase()),
);

/** The keys of a wish, which are the flags of `muster sizes` too. */
export function readWish(keys: Record<string, unknown>): { wish: SizeWish; problems: KeyProblem[] } {
  const problems: KeyProblem[] = [];
  const section = new Section(keys, [], problems);
  const wish = defined({
    cpus: section.optional('cpus', wholeNumber('a count of CPUs', 1, 9999)),
    memoryGb: section.optional('memory', gigabytes),
    gpu: section.optional('gpu', gpuModel),
    gpus: section.optional('gpus', wholeNumber('a count of GPUs', 0, 999)),
    arch: section.optional('arch', architecture),
  });
  section.close();
  const counted = parseGpuName(wish.gpu ?? '').count;
  if (wish.gpu !== undefined && wish.gpus === 0)
    section.report(['gpus'], `0 rules out the GPU ${wish.gpu}. Remove one of the two.`);
  else if (counted !== undefined && counted !== (wish.gpus ?? counted))
    section.report(['gpus'], `${wish.gpu} has another count already. Give only one.`);
  return { wish, problems };
}

const sizeOrWish: z.ZodType<string | SizeWish> = z.unknown().transform((value, context) => {
  const refuse = (problems: readonly { path: PropertyKey[]; message: string }[]): never => {
    for (const { path, message } of problems) context.addIssue({ code: 'custom', path, message });
    return z.NEVER;
  };
  if (!isMapping(value)) {
    const name = text.safeParse(value);
    return name.success ? name.data : refuse(name.error.issues);
  }
  const { wish, problems } = readWish(value);
  if (problems.length > 0) return refuse(problems);
  if ([wish.cpus, wish.memoryGb, wish.gpu, wish.gpus].some(Boolean)) return wish;
  return refuse([{ path: [], message: 'This asks for nothing. Write it like `{cpus: 16, memory: 64}`.' }]);
});

/** `usual` is for a pool that need not name a size. */
export function readSize(pool: Section, usual: string | undefined): Pick<Pool, 'sizes' | 'wishedSizes'> | undefined {
  if (usual && !pool.has('size')) return { sizes: [usual] };
  const written = pool.required('size', listOf(sizeOrWish), 'small');
  if (written?.length === 0) pool.report(['size'], 'This list is empty. Name a size, such as small.');
  if (!written?.length) return undefined;
  const sizes = written.map(formatSize);
  if (written.every((size) => typeof size === 'string')) return { sizes };
  if (pool.keys().includes('reservation'))
    pool.report(
      ['size'],
      'Capacity is reserved by type, so a wish cannot use it. Name the type, or remove `reservation`.',
    );
  return { sizes, wishedSizes: written };
}
