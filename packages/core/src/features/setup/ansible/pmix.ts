import type { Template } from '../../../model/template.ts';
import { isTrue } from './vars.ts';

/** Whether srun starts tasks through PMIx. Slurm has one default for all pools, so each of its nodes then needs the library. */
export function usesPmix({ pools }: Pick<Template, 'pools'>): boolean {
  return pools.some(({ groups, vars }) => groups.includes('mpi') || isTrue(vars.slurm_pmix));
}
