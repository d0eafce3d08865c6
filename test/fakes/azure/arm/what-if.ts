import { contentsOf } from './groups.ts';
import { view } from './lifecycle.ts';
import { surplusOf } from './rollout.ts';
import type { Template } from './template.ts';
import { keyIn, same } from './wire.ts';
import { groupIdOf, type World } from './world.ts';

const writeOnly = ['adminPassword', 'customData', 'userData'];

/** Only what the template sets is compared. Azure's own what-if also reports defaults, as noise. */
function differences(before: any, after: any, path: string): object[] {
  if (before === undefined) return [{ path, propertyChangeType: 'Create', after }];
  const isResized = Array.isArray(after) && after.length !== before?.length;
  if (typeof after !== 'object' || after === null || isResized)
    return !isResized && same(String(before), String(after))
      ? []
      : [{ path, propertyChangeType: isResized ? 'Array' : 'Modify', before, after }];
  return Object.keys(after).flatMap((key) =>
    differences(before[keyIn(before, key)!], after[key], path ? `${path}.${key}` : key),
  );
}

export function whatIf(world: World, deploymentId: string, template: Template, mode: string) {
  const planned = template.planned.filter(({ type }) => type !== world.faults.whatIfSkips);
  const changes = planned.map(({ id, type, name, preview }) => {
    const wanted = JSON.parse(JSON.stringify(preview, (key, value) => (writeOnly.includes(key) ? undefined : value)));
    const [old, after] = [world.find(id), { ...wanted, id, type, name }];
    if (!old) return { resourceId: id, changeType: 'Create', after };
    const before = view(world, old);
    const delta = differences(before, wanted, '');
    return { resourceId: id, changeType: delta.length > 0 ? 'Modify' : 'NoChange', before, after, delta };
  });
  const surplus = same(mode, 'Complete') ? surplusOf(world, deploymentId, template) : [];
  const others = contentsOf(world, groupIdOf(deploymentId))
    .filter(({ id }) => !planned.some((item) => same(item.id, id)))
    .map((it) => ({
      resourceId: it.id,
      changeType: surplus.includes(it) ? 'Delete' : 'Ignore',
      before: view(world, it),
    }));
  const target = deploymentId.replace(/[^/]+$/, 'inner');
  const warning = { level: 'Warning', code: 'NestedDeploymentShortCircuited', message: 'It was skipped.', target };
  const diagnostics = world.faults.whatIfSkips ? [warning] : [];
  return { status: 'Succeeded', properties: { changes: [...changes, ...others], diagnostics } };
}
