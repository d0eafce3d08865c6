import type { Pool, Template } from '../../../model/template.ts';
import { isTrue } from './vars.ts';

/** Whether srun starts tasks through PMIx. Slurm has one default for all pools, so each of its nodes then needs the library. */
export function usesPmix({ pools }: Pick<Template, 'pools'>): boolean {
  return pools.some(({ groups, vars }) => groups.includes('mpi') || isTrue(vars.slurm_pmix));
}

/** The pool for a template that lacks the others, such as a builder's. It still needs PMIx if one of them made it so. */
export function withPmixOf(template: Pick<Template, 'pools'>, pool: Pool): Pool {
  const isLost =
    pool.groups.some((group) => group.startsWith('slurm_')) && usesPmix(template) && !usesPmix({ pools: [pool] });
  return isLost ? { ...pool, vars: { ...pool.vars, slurm_pmix: true } } : pool;
}
