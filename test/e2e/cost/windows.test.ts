import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { itemsOf } from '../../../packages/core/src/engine/cost/items.ts';
import type { Cluster } from '../../../packages/core/src/model/cluster.ts';
import type { Machine } from '../../../packages/core/src/model/inventory.ts';
import type { Provider } from '../../../packages/core/src/cloud/contract.ts';
import { windowsImage } from '../../fakes/aws/images.ts';
import { stageAws } from '../../fakes/aws/stage.ts';
import { stageAzure } from '../../fakes/azure/stage.ts';
import { aBatch, aPool, aTemplate, idsOf } from '../../contract/providers/fixtures.ts';

const [aws, azure] = [await stageAws(), await stageAzure()];

function billed(cluster: Cluster, machines: Machine[]): string[] {
  return itemsOf(cluster, { machines, networks: [] })
    .flatMap(({ pool, count, good }) => {
      if (good.kind === 'disk') return good.sizeGb === null ? [] : `${pool} ${count} of ${good.sizeGb} GB`;
      return good.kind === 'machine' ? `${pool} ${count} ${good.windows ? 'Windows' : 'Linux'}` : [];
    })
    .toSorted();
}

/** As a plan foresees one, before any listing has it. */
const foreseen = ({ windows: _, ...machine }: any): Machine => ({ ...machine, id: `new ${machine.id}` });

const withoutWord = (cluster: Cluster): Cluster => ({
  ...cluster,
  resolution: { ...cluster.resolution, pools: cluster.resolution.pools.map(({ windows: _, ...pool }) => pool) },
});

const clouds = [
  { name: 'aws', diskGb: 30, open: aws.open, prepare: (pools) => aws.prepared(aTemplate(pools)), image: windowsImage },
  { name: 'azure', diskGb: 127, open: azure.open, prepare: azure.prepared, image: 'windows-2022' },
];

for (const { name, diskGb, open, prepare, image } of clouds) {
  describe(`on ${name}`, () => {
    async function started() {
      const cluster: Cluster = await prepare([aPool('desk', { image }), aPool('work')]);
      const provider: Provider = open();
      for (const pool of ['desk', 'work']) idsOf(await provider.launch(cluster, aBatch(cluster, pool, [1])));
      const machines = await provider.machines(cluster);
      return { cluster, machines };
    }
    const both = (count: number) => [`desk ${count} Windows`, `desk ${count} of ${diskGb} GB`, `work ${count} Linux`];

    test('a pool is billed as Windows by its image, before it has a node and after', async () => {
      const { cluster, machines } = await started();
      assert.deepEqual(billed(cluster, machines.map(foreseen)), both(1));
      assert.deepEqual(billed(cluster, machines), both(1));
    });

    test('so is that of a record that does not say, and the nodes that it is to gain', async () => {
      const { cluster, machines } = await started();
      assert.deepEqual(billed(withoutWord(cluster), [...machines, ...machines.map(foreseen)]), both(2));
      if (name === 'azure') assert.deepEqual(billed(withoutWord(cluster), machines.map(foreseen)), both(1));
    });

    test('a node keeps its system when its pool gets another image', async () => {
      const { cluster, machines } = await started();
      const swapped = await prepare([aPool('desk'), aPool('work', { image })]);
      const earlier = cluster.template.pools.map((pool) => ({
        pool,
        ids: machines.flatMap((machine) => (machine.pool === pool.name ? machine.id : [])),
      }));
      const updated = { ...swapped, id: cluster.id, earlier };
      assert.deepEqual(billed(updated, machines), both(1));
      assert.deepEqual(
        billed(updated, [...machines, ...machines.map(foreseen)]).filter((line) => !line.endsWith('GB')),
        ['desk 1 Linux', 'desk 1 Windows', 'work 1 Linux', 'work 1 Windows'],
      );
    });
  });
}
