import assert from 'node:assert/strict';
import { test } from 'node:test';
import { clusterSchema } from '../model/cluster.ts';
import { originOf, planSchema, stepSchemas } from '../model/plan.ts';
import { features, registry } from './registry.ts';

const declared = await Promise.all(features.map(async ({ schemas }) => (await schemas?.()) ?? {}));

test('each kind of step that a plan can store is defined by exactly one feature', async () => {
  const stored = [...stepSchemas, ...declared.flatMap(({ steps = [] }) => steps)].map(({ shape }) => shape.kind.value);
  const defined = (await registry.hooks()).flatMap(({ steps = {} }) => Object.keys(steps));
  assert.deepEqual(defined.toSorted(), [...new Set(stored)].toSorted());
  assert.equal(stored.length, defined.length);
});

test('no field of a record or a plan is declared twice', () => {
  const own = {
    record: Object.keys(clusterSchema.shape),
    plan: ['cluster', 'stages', ...Object.keys(planSchema.shape)],
  };
  for (const part of ['record', 'plan'] as const) {
    const fields = [...own[part], ...declared.flatMap((schemas) => Object.keys(schemas[part] ?? {}))];
    assert.deepEqual(fields, [...new Set(fields)]);
  }
});

test("a command line that an earlier release stored is traced to its command's name and switches", () => {
  for (const { name } of registry.commands.filter(({ changes }) => changes))
    assert.deepEqual(originOf({ command: `${name} lab --name x --update` }), { name, switches: ['name', 'update'] });
});
