import assert from 'node:assert/strict';
import { test } from 'node:test';
import { keysOnConsole } from './console-keys.ts';

function aKey(fill: number): string {
  const blob = Buffer.concat([Buffer.from('\0\0\0\vssh-ed25519\0\0\0 '), Buffer.alloc(32, fill)]);
  return `ssh-ed25519 ${blob.toString('base64')}`;
}

const block = (...lines: string[]) =>
  ['-----BEGIN SSH HOST KEY KEYS-----', ...lines, '-----END SSH HOST KEY KEYS-----', ''].join('\r\n');

test('the last whole block on the console counts, and a torn one gives no key', () => {
  const output = `${aKey(9)}\n${block(aKey(1))}${block(`ec2: ${aKey(2)} root@host`, '[ 9.1] noise')}login:`;
  assert.deepEqual(keysOnConsole(output), [aKey(2)]);
  assert.deepEqual(keysOnConsole(block(aKey(1), `${aKey(2).slice(0, 60)}[ 9.1] noise`)), []);
  assert.deepEqual(keysOnConsole(block(aKey(1)).slice(0, -20)), []);
  assert.deepEqual(keysOnConsole(''), []);
});
