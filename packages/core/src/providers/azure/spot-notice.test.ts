import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { definitionOf } from '../registry.ts';

/** As the VM `lab-gpu001` would answer, with these scheduled events. */
function isGivenNotice(...events: [type: string, name: string][]): boolean {
  const reply = JSON.stringify({ Events: events.map(([type, name]) => ({ EventType: type, Resources: [name] })) });
  const program = `import sys\n${definitionOf('azure').noticeCheck}
def fetch(path, headers):
    assert headers == {"Metadata": "true"} and "api-version=" in path
    return {"/metadata/scheduledevents": sys.argv[1], "/metadata/instance/compute/name": "lab-gpu001"}[path.split("?")[0]]
print(is_given_notice(fetch))`;
  return execFileSync('python3', ['-c', program, reply], { encoding: 'utf8' }).trim() === 'True';
}

test("only a VM's own eviction is a notice", () => {
  assert.equal(isGivenNotice(), false);
  assert.equal(isGivenNotice(['Freeze', 'lab-gpu001'], ['Preempt', 'lab-gpu0010']), false);
  assert.equal(isGivenNotice(['Preempt', 'lab-gpu002'], ['Preempt', 'LAB-gpu001']), true);
});
