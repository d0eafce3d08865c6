import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatGpus } from '../../../model/gpu.ts';
import { gpusOf } from './gpus.ts';

test("a size's GPU follows from its series, or else from its name", () => {
  const sizes: [name: string, cpus: number, count: number, expected: string | undefined][] = [
    ['ND96asr_v4', 96, 8, 'nvidia 8x A100 40GB'],
    ['ND96amsr_A100_v4', 96, 8, 'nvidia 8x A100 80GB'],
    ['NC40ads_H100_v5', 40, 1, 'nvidia 1x H100 NVL 94GB'],
    ['NV6ads_A10_v5', 6, 1, 'nvidia 1x A10 4GB, partial'],
    ['NV72ads_A10_v5', 72, 2, 'nvidia 2x A10 24GB'],
    ['ND96isr_MI300X_v5', 96, 8, 'amd 8x MI300X 192GB'],
    ['ND128isr_NDR_GB200_v6', 128, 4, 'nvidia 4x GB200'],
    ['NP10s', 10, 1, undefined],
    ['D4s_v5', 4, 0, undefined],
  ];
  for (const [name, cpus, count, expected] of sizes) {
    const found = gpusOf(`Standard_${name}`, cpus, count);
    assert.equal(
      found && `${found.gpus.vendor} ${formatGpus(found.gpus)}${found.isPartial ? ', partial' : ''}`,
      expected,
    );
  }
});
