import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { computerName, diskName, vmName } from './names.ts';

test("any node's names fit Azure's rules, and Windows names differ", () => {
  const node = fc.tuple(fc.stringMatching(/^[a-z][a-z_-]{0,28}[a-z]$/), fc.integer({ min: 1, max: 100_000 }));
  const property = fc.property(node, node, ([pool, number], [otherPool, otherNumber]) => {
    const name = computerName(pool, number, true);
    assert.match(name, /^[a-z][a-z0-9-]{0,13}\d$/);
    if (number !== otherNumber) assert.notEqual(name, computerName(pool, otherNumber, true));
    assert.notEqual(name, computerName(`${pool}${otherPool}`, number, true));
    assert.match(diskName(vmName(pool, number, 'token'), '0'.repeat(36)), /^[a-z0-9-]{1,80}$/);
  });
  fc.assert(property, { seed: 1 });
});
