import assert from 'node:assert/strict';
import { after, describe, test, type TestContext } from 'node:test';
import { howKilled, killPointFor, type RunUntilKilled } from './kill.ts';
import type { FaultRig } from './rig.ts';
import { addBystanders, aScene, type Scene } from './scene.ts';

/** A command, and the check that the cloud holds what it asks for. */
type Move = [line: string | (() => string), reached: () => Promise<void>];

const lineOf = (move: Move[0]) => (typeof move === 'string' ? move : move());

/** The moves lead back to their start, so one round tries the same point of each. Returns their points. */
export async function killEverywhere(
  t: TestContext,
  runUntilKilled: RunUntilKilled,
  { owner }: Scene,
  moves: Move[],
): Promise<string[][]> {
  const points = moves.map((): string[] => []);
  for (let fatal = 1; points.some(({ length }) => length === fatal - 1); fatal++) {
    for (const [index, [move, reached]] of moves.entries()) {
      const line = lineOf(move);
      const isDone = points[index].length < fatal - 1;
      const { operation, point } = isDone
        ? { operation: await owner.attempt(line), point: '' }
        : await runUntilKilled(owner, line, fatal);
      if (point) points[index].push(point);
      try {
        const hasEnded = point === '' || point === 'after writing ended';
        assert.equal(operation.state, hasEnded ? 'succeeded' : 'interrupted', operation.message!);
        if (!hasEnded) await owner.succeed(`resume ${operation.id}`);
        await reached();
      } catch (cause) {
        throw new Error(`${line} went wrong when killed at point ${fatal}, ${point || 'past its last'}`, { cause });
      }
    }
  }
  for (const [index, [move]] of moves.entries()) t.diagnostic(`${lineOf(move)}: ${points[index].length} points`);
  return points;
}

/** Kills a runner at every point of every command that changes a cloud. */
export async function crashSuite(rig: FaultRig): Promise<void> {
  const runUntilKilled = await killPointFor({ after }, rig);
  await addBystanders({ after }, rig);

  describe(`a runner on ${rig.cloud.provider} that is ${howKilled(rig)}`, () => {
    let pointsOfUp: string[] = [];

    test('at any point of up or destroy is resumed', async (t) => {
      const scene = await aScene(t, rig);
      const [up, destroy] = await killEverywhere(t, runUntilKilled, scene, [
        ['up lab', () => scene.holds(2)],
        ['destroy lab', scene.holdsNothing],
      ]);
      assert.ok(up.includes('after calling launch') && destroy.includes('after calling tearDown'));
      assert.ok(rig.cloud.provider === 'demo' || up.some((point) => point.startsWith('after sending')));
      pointsOfUp = up;
    });

    test('at any point of scale is resumed', async (t) => {
      const scene = await aScene(t, rig);
      await scene.owner.succeed('up lab compute=1');
      const [grow, shrink] = await killEverywhere(t, runUntilKilled, scene, [
        ['scale lab compute=3', () => scene.holds(3)],
        ['scale lab compute=1', () => scene.holds(1)],
      ]);
      assert.ok(grow.includes('after calling launch') && shrink.includes('after calling remove'));
      await scene.destroy();
    });

    test('at any point of power is resumed', async (t) => {
      const scene = await aScene(t, rig);
      await scene.owner.succeed('up lab');
      const points = await killEverywhere(t, runUntilKilled, scene, [
        ['power off lab', () => scene.holds(2, 'stopped')],
        ['power on lab', () => scene.holds(2)],
        ['power reboot lab', () => scene.holds(2)],
      ]);
      for (const ofOne of points) assert.ok(ofOne.includes('after calling power'));
      await scene.destroy();
    });

    test('around a change that up makes leaves nothing after destroy, with no resume', async (t) => {
      const scene = await aScene(t, rig);
      const changes = [...pointsOfUp.entries()].filter(([, point]) =>
        /^after (sending|writing intent|calling (prepare|launch))/.test(point),
      );
      assert.ok(changes.length >= 4, 'the test of up finds the points for this one');
      for (const [index] of changes) {
        assert.equal((await runUntilKilled(scene.owner, 'up lab', index + 1)).operation.state, 'interrupted');
        await scene.destroy();
      }
      t.diagnostic(`${changes.length} points`);
    });
  });
}
