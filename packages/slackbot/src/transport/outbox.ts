import { setTimeout as sleep } from 'node:timers/promises';
import { exponential, retry, systemClock } from '@muster/core';
import { WebAPIRateLimitedError } from '@slack/web-api';
import { refusalOf } from './client.ts';

// Each stays under Slack's limit in any minute: a message a second in a channel, 50 edits, and 100 calls on views.
const paces = {
  post: { burst: 2, everyMs: 1100 },
  edit: { burst: 5, everyMs: 1400 },
  view: { burst: 20, everyMs: 800 },
};

const backOff = exponential(500, 15_000);

interface Lane {
  tail: Promise<unknown>;
  /** When the lane would next be free if every call so far had waited its turn. */
  freeAt: number;
}

/** Sends calls in order, at Slack's pace, and again until Slack has either taken or refused them. */
export class Outbox {
  readonly #lanes = new Map<string, Lane>();

  /** `call` runs when its turn has come, and so can say what is true by then. `place` is a post's channel. */
  send<T>(kind: keyof typeof paces, place: string, call: () => Promise<T>): Promise<T> {
    const key = `${kind} ${place}`;
    const lane = this.#lanes.get(key) ?? { tail: Promise.resolve(), freeAt: 0 };
    this.#lanes.set(key, lane);
    const { burst, everyMs } = paces[kind];

    const callInTurn = async (): Promise<T> => {
      await sleep(Math.max(0, lane.freeAt - (burst - 1) * everyMs - Date.now()));
      lane.freeAt = Math.max(lane.freeAt, Date.now()) + everyMs;
      return call();
    };
    const pauseMs = (round: number, error: unknown): number =>
      error instanceof WebAPIRateLimitedError ? error.retryAfter * 1000 : backOff(round);
    const isRetryable = (error: unknown): boolean => refusalOf(error) === undefined && isFromSlack(error);
    const sent = lane.tail.then(() => retry({ clock: systemClock, pauseMs }, callInTurn, isRetryable));
    lane.tail = sent.catch(() => undefined);
    return sent;
  }
}

function isFromSlack(error: unknown): boolean {
  return error instanceof Error && 'code' in error && String(error.code).startsWith('slack_webapi_');
}
