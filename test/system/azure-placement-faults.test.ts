import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { azureRig } from '../contract/providers/faults/azure-rig.ts';
import { killPointFor } from '../contract/providers/faults/kill.ts';
import { placementFaults } from '../contract/providers/faults/placement.ts';
import { aScene } from '../contract/providers/faults/scene.ts';
import { types } from '../fakes/azure/arm/kind.ts';

const rig = await azureRig({ after });
const { azure } = rig;
const fatalPoints = /^after sending/;

await placementFaults(rig, fatalPoints);

const runUntilKilled = await killPointFor({ after }, { ...rig, fatalPoints });

test('a runner that is killed as it adds or drops a fabric is resumed, and leaves no set or group', async (t) => {
  const { owner, destroy } = await aScene(t, rig);
  const members = () =>
    [types.availabilitySet, types.placementGroup]
      .flatMap((type) => azure.resources(type))
      .map(({ properties }) => properties.virtualMachines.length);
  /** Says whether it was killed. */
  async function update(pools: object, fatal: number): Promise<boolean> {
    owner.edit = (lab) => Object.assign(lab.pools, pools);
    const { operation, point } = await runUntilKilled(owner, 'up lab --update', fatal);
    if (point) await owner.succeed(`resume ${operation.id}`);
    return point !== '';
  }
  await owner.succeed('up lab');
  let fatal = 0;
  for (let wasKilled = true; wasKilled;) {
    wasKilled = await update({ mpi: { count: 1, size: 'Standard_HB120rs_v3', fabric: true } }, ++fatal);
    assert.deepEqual(members(), [1, 1], `added, killed at point ${fatal}`);
    wasKilled = (await update({}, fatal)) || wasKilled;
    assert.deepEqual(members(), [], `dropped, killed at point ${fatal}`);
  }
  assert.ok(fatal > 4);
  await destroy();
});
