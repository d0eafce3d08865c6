import { retry } from '../../../base/retry.ts';
import { ArmError } from '../errors.ts';
import { pollBackOff } from '../operations.ts';
import type { AzureJob } from '../wait.ts';

const limitMs = 10 * 60_000;

const codes = new Set([
  'AnotherOperationInProgress',
  'CanceledAndSupersededDueToAnotherOperation',
  'PreconditionFailed',
  'ReferencedResourceNotProvisioned',
  'RetryableError',
  'ShareAlreadyExists',
  'StorageAccountIsNotProvisioned',
  'StorageAccountOperationInProgress',
]);

/** Repeats work that reads and then writes, while another write to the same resource gets in its way. */
export function despiteContention<T>({ session: { clock }, signal }: AzureJob, work: () => Promise<T>): Promise<T> {
  return retry(
    { clock, signal, pauseMs: pollBackOff, limitMs },
    work,
    (error) => error instanceof ArmError && codes.has(error.code),
  );
}
