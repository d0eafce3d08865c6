import type { PipelinePolicy, PipelineRequest, PipelineResponse, SendRequest } from '@azure/core-rest-pipeline';
import pLimit from 'p-limit';
import { TokenBucket } from '../../base/bucket.ts';
import type { Clock } from '../../base/clock.ts';
import { jsonOf } from '../../base/json.ts';
import { linear, retry } from '../../base/retry.ts';
import { ArmError, hadNoEffect } from './errors.ts';
import { type RequestClass, requestClassesOf, requestRates } from './limits.ts';

const mostAttempts = 3;
/** A longer `Retry-After` is reported as throttling, and not slept through inside one call. */
const longestPauseMs = 60_000;

export interface RateLimiterSettings {
  clock: Clock;
  endpoint: string;
  mostInFlight: number;
  timeoutMs: number;
}

/** Paces every request to ARM's buckets, repeats those that may be repeated, and throws a refusal as an `ArmError`. */
export function openRateLimiter({ clock, endpoint, mostInFlight, timeoutMs }: RateLimiterSettings): PipelinePolicy {
  const inFlight = pLimit(mostInFlight);
  const buckets = new Map<RequestClass, TokenBucket>();
  const closedUntil = new Map<RequestClass, number>();

  async function spend(requestClass: RequestClass): Promise<void> {
    const bucket = buckets.get(requestClass) ?? new TokenBucket(requestRates[requestClass], clock);
    buckets.set(requestClass, bucket);
    await bucket.spendInTurn();
  }

  /** ARM throttles again if a request comes before `Retry-After` is up, so a 429 pauses all requests of its class. */
  async function untilOpen(classes: RequestClass[]): Promise<void> {
    const waitMs = Math.max(...classes.map((requestClass) => closedUntil.get(requestClass) ?? 0)) - clock.now();
    if (waitMs > 0) await clock.sleep(waitMs);
  }

  async function sendOnce(
    request: PipelineRequest,
    next: SendRequest,
    classes: RequestClass[],
  ): Promise<PipelineResponse> {
    for (const requestClass of classes) await spend(requestClass);
    const response = await inFlight(() => untilOpen(classes).then(() => next(request)));
    const { status, headers, bodyAsText } = response;
    if (status < 300) return response;
    if (status === 429) {
      const pauseMs = Math.min(longestPauseMs, (Number(headers.get('retry-after')) || 5) * 1000);
      for (const requestClass of classes)
        closedUntil.set(requestClass, Math.max(closedUntil.get(requestClass) ?? 0, clock.now() + pauseMs));
    }
    throw new ArmError(jsonOf(bodyAsText ?? ''), { status, requestId: headers.get('x-ms-request-id') });
  }

  return {
    name: 'gate',
    async sendRequest(request, next) {
      const { origin, pathname } = new URL(request.url);
      // Links to pages and operations come from replies, and the token must follow none to another host.
      if (origin !== new URL(endpoint).origin) throw new Error(`its reply points to another host, ${origin}`);
      request.timeout = timeoutMs;
      const classes = requestClassesOf(request.method, pathname);
      const failures: unknown[] = [];
      const send = (): Promise<PipelineResponse> =>
        sendOnce(request, next, classes).catch((error: unknown) => {
          failures.push(error);
          throw error;
        });
      // A restart is the only request that is not idempotent.
      const isRetryable = (error: unknown): boolean =>
        isThrottled(error) || (!hadNoEffect(error) && !pathname.endsWith('/restart'));
      return retry({ clock, attempts: mostAttempts, pauseMs: pauseAfter }, send, isRetryable).catch(
        (error: unknown) => {
          throw failures.slice(0, -1).every(hadNoEffect) ? error : markInDoubt(error);
        },
      );
    },
  };
}

function isThrottled(error: unknown): boolean {
  return error instanceof ArmError && error.status === 429;
}

/** A throttled request waits in `untilOpen` instead. */
function pauseAfter(round: number, error: unknown): number {
  return isThrottled(error) ? 0 : linear(500)(round);
}

function markInDoubt(error: unknown): unknown {
  if (error instanceof ArmError) return Object.assign(error, { afterDoubt: true });
  return hadNoEffect(error) ? new Error('a reply was lost, and the request could not be sent again') : error;
}
