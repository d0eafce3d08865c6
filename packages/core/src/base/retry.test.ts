import assert from 'node:assert/strict';
import { test } from 'node:test';
import { exponential, linear, poll, retry } from './retry.ts';

function recordingClock(): { pauses: number[]; sleep: (ms: number) => Promise<void> } {
  const pauses: number[] = [];
  return { pauses, sleep: async (ms) => void pauses.push(ms) };
}

const always = (): boolean => true;
const never = (): boolean => false;

test('a retry backs off up to its longest pause, and throws the last error', async () => {
  const clock = recordingClock();
  const fail = (): Promise<never> => Promise.reject(new Error(`after ${clock.pauses.length} pauses`));
  await assert.rejects(retry({ clock, pauseMs: exponential(100, 300), attempts: 4 }, fail, always), /after 3 pauses/);
  assert.deepEqual(clock.pauses, [100, 200, 300]);
});

test('an error that is not retryable is thrown at once', async () => {
  const clock = recordingClock();
  await assert.rejects(
    retry({ clock, pauseMs: 100 }, () => Promise.reject(new Error('denied')), never),
    /denied/,
  );
  assert.deepEqual(clock.pauses, []);
});

test('a poll returns its last result once its pauses reach the limit', async () => {
  const clock = recordingClock();
  assert.equal(await poll({ clock, pauseMs: linear(100), limitMs: 300 }, async () => clock.pauses.length, never), 2);
  assert.deepEqual(clock.pauses, [100, 200]);
});
