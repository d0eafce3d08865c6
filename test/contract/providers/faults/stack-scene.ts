import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onDisk } from '../../../support/on-disk.ts';
import type { Lifetime } from '../../../support/sandbox.ts';
import type { FaultRig } from './rig.ts';
import { aScene } from './scene.ts';

const secret = 'Tr0ub4dor-and-3-horses';

/** A scene with the stack `net`, on which the owner deploys `farm`: three machines, with a secret parameter. */
export async function aStackScene(lifetime: Lifetime, rig: FaultRig) {
  const { network, machines, sizes } = rig.stacks!;
  const scene = await aScene(lifetime, rig);
  const { owner } = scene;
  process.env.MUSTER_PARAM_adminPassword = secret;
  lifetime.after(() => delete process.env.MUSTER_PARAM_adminPassword);
  await owner.succeed(`stack deploy net ${network}`);
  const withoutFarm = (await rig.leftovers()).toSorted();

  async function holds(size = sizes[0], state = 'running'): Promise<void> {
    const held = (await scene.machines()).map((machine) => `${machine.type} ${machine.state}`);
    assert.deepEqual(held, Array(3).fill(`${size} ${state}`));
    for (const entry of readdirSync(owner.sandbox.home, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      assert.ok(!entry.isFile() || !readFileSync(path, 'utf8').includes(secret), `${path} holds the secret`);
    }
  }

  async function holdsNoFarm(): Promise<void> {
    await scene.holds(0);
    assert.deepEqual((await rig.leftovers()).toSorted(), withoutFarm);
    assert.deepEqual(onDisk(owner.session().store).clusters.keys(), ['net']);
  }

  /** Ends every fault, and checks that destroying these stacks leaves nothing. */
  async function destroy(...names: string[]): Promise<void> {
    await scene.heal();
    for (const name of names) await owner.succeed(`stack destroy ${name}`);
    await scene.holdsNothing();
  }

  return {
    ...scene,
    deploy: `stack deploy farm ${machines} --param subnetID=*net --param size=${sizes[0]}`,
    resize: (size: string) => `stack redeploy farm --param size=${size}`,
    holds,
    holdsNoFarm,
    destroy,
  };
}
