import assert from 'node:assert/strict';
import { test } from 'node:test';
import { originOf, planSchema } from '../model/plan.ts';
import { registry } from './registry.ts';

test('each kind of step that a plan can store is defined by exactly one feature', async () => {
  const stored = planSchema.shape.stages.element.element.options.map(({ shape }) => shape.kind.value);
  const defined = (await registry.hooks()).flatMap(({ steps = {} }) => Object.keys(steps));
  assert.deepEqual(defined.toSorted(), stored.toSorted());
});

test("a command line that an earlier release stored is traced to its command's name and switches", () => {
  for (const { name } of registry.commands.filter(({ changes }) => changes))
    assert.deepEqual(originOf({ command: `${name} lab --name x --update` }), { name, switches: ['name', 'update'] });
});
