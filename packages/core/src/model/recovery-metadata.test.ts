import assert from 'node:assert/strict';
import { test } from 'node:test';
import { recoveryMetadataOf, notePrograms, withLocalPrivateValues, withLocalVars } from './recovery-metadata.ts';

test('a blueprint chooses no secret to send, and a program of its own is shown', () => {
  const local: any = { access: { proxyCommand: 'nc' }, pools: [{ name: 'a', vars: { x: 1 }, secretVars: { y: 'Y' } }] };
  const edited: any = {
    ...local,
    setup: { command: ['other'] },
    pools: [{ name: 'a', vars: {}, secretVars: { y: 'TOKEN' } }],
  };
  assert.deepEqual(withLocalVars(edited, local).pools, local.pools);
  assert.deepEqual(withLocalVars(edited, undefined).pools, [{ name: 'a', vars: {} }]);
  assert.deepEqual(notePrograms(local, local), []);
  assert.match(notePrograms(edited, local).join('\n'), /^[^\n]*setup\.command \["other"\]$/);
  assert.equal(notePrograms(edited, undefined).length, 2);
});

test("OpenNebula's start_script is user data too", () => {
  const template: any = { pools: [{ name: 'a', userData: null, vars: {}, settings: { start_script: 'x', cpu: 1 } }] };
  const left = recoveryMetadataOf({ template } as any).template;
  assert.deepEqual([left.pools[0].settings, left.pools[0].withheld], [{ cpu: 1 }, ['start_script']]);
  assert.deepEqual(withLocalPrivateValues(left, template), template);
});
