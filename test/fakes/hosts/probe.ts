import assert from 'node:assert/strict';
import type { Host } from './host.ts';

const greeted = `timeout $2 bash -c 'read -r line </dev/tcp/$0/22 && [[ $line == SSH-* ]]' $1`;

/** Asserts that the sshd at an address answers. TCP tries again by itself, which gives a tunnel time to come up. */
export async function assertReaches(from: Host, address: string): Promise<void> {
  const { code, stderr } = await from.attempt(greeted, address, '70');
  assert.equal(code, 0, `${from.hostname} does not reach ${address}. ${stderr}`);
}

export async function assertCutOff(from: Host, address: string): Promise<void> {
  const { code } = await from.attempt(greeted, address, '0.7');
  assert.notEqual(code, 0, `${from.hostname} reaches ${address}.`);
}
