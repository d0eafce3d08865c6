import { MusterError } from '../base/errors.ts';
import type { Plan } from '../model/plan.ts';

export function stale(plan: Pick<Plan, 'command'>, cause: string): MusterError {
  return new MusterError('stale', `${cause} Nothing was changed. Plan again with \`muster ${plan.command}\`.`);
}
