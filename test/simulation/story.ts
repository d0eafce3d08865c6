import assert from 'node:assert/strict';
import { perform } from '../../packages/core/src/demo/instant-session.ts';
import { messageOf } from '../../packages/core/src/model/errors.ts';
import { Dice } from './dice.ts';
import { Lab, type Mishap } from './lab.ts';
import { checkAlways, checkSuccess, truth } from './promises.ts';

function chooseCommand(dice: Dice, lab: Lab): string {
  const record = lab.session.store.clusters.get('lab');
  if (!record) return 'up lab';
  if (lab.session.store.operation(record.lastOperation)?.state !== 'succeeded' && dice.chance(0.4))
    return `resume ${record.lastOperation}`;
  const target = dice.pick(['lab', 'lab/compute', 'lab/login']);
  return dice.pick([
    'up lab',
    `scale lab compute=${dice.below(7)}`,
    `scale lab compute=${dice.pick(['+1', '+2', '-1'])}`,
    `scale lab login=${dice.below(3)}`,
    `power ${dice.pick(['on', 'off', 'off', 'reboot'])} ${target}`,
    dice.pick(['up lab', 'destroy lab']),
  ]);
}

/** One seed's commands, faults and crashes. Returns what happened, and throws with that if a promise is broken. */
export async function playStory(seed: number, folder: string): Promise<string[]> {
  const dice = new Dice(seed);
  const lab = new Lab(folder, dice);
  const { weather, clock, cloud } = lab;
  const { store } = lab.session;
  const told: string[] = [];

  const step = async (line: string, mishap?: Mishap): Promise<string> => {
    const resumed = line.startsWith('resume') ? store.operation(line.split(' ')[1])!.command : undefined;
    told.push(
      `${resumed ? `resume (${resumed})` : line}${mishap ? `, with a ${mishap.kind} at point ${mishap.at}` : ''}`,
    );
    const before = await truth(lab);
    const ending = await lab.run(line, mishap);
    told.push(`  ${ending}`);
    await checkAlways(lab, before, (resumed ?? line).startsWith('destroy'));
    if (ending === 'succeeded' || ending === 'unchanged') await checkSuccess(lab, resumed ?? line);
    return ending;
  };

  try {
    await perform(lab.neighbour, 'up lab compute=1');
    await clock.sleep(10_000);
    for (let steps = 3 + dice.below(6); steps > 0; steps--) {
      weather.storminess = dice.pick([0, 0.05, 0.3]);
      weather.grant = dice.pick([Infinity, Infinity, Infinity, 0, 1]);
      const mishap: Mishap = {
        kind: dice.pick(['crash', 'crash', 'cancel'] as const),
        at: 1 + dice.below(dice.pick([25, 90])),
      };
      await step(chooseCommand(dice, lab), dice.chance(0.6) ? mishap : undefined);

      const [record, victim] = [store.clusters.get('lab'), dice.pick((await truth(lab)).ours)];
      if (record && victim && dice.chance(0.2)) {
        const deed = dice.pick(['deleted', 'stopped']);
        await (deed === 'deleted' ? cloud.remove(record, [victim.id]) : cloud.power(record, [victim.id], 'off'));
        told.push(`${victim.pool} ${victim.number} is ${deed} from outside`);
      }
      await clock.sleep(dice.pick([0, 0, 300, 5000, 3_600_000]));
    }

    // In fair weather, what was wanted is reached, and then nothing is left.
    Object.assign(weather, { storminess: 0, grant: Infinity });
    await clock.sleep(dice.pick([cloud.traits.lagMs, 10_000]));
    const last = store.operation(store.clusters.get('lab')?.lastOperation ?? null);
    if (last && last.state !== 'succeeded') {
      const ending = await step(`resume ${last.id}`);
      // No resume can power a machine that has gone.
      assert.ok(
        ending === 'succeeded' || last.command.startsWith('power'),
        'A resume in fair weather did not succeed.',
      );
    }
    if (store.clusters.get('lab'))
      assert.equal(await step('destroy lab'), 'succeeded', 'A destroy in fair weather did not succeed.');
    await checkSuccess(lab, 'destroy lab');
    return told;
  } catch (error) {
    throw new Error(
      `Seed ${seed}: ${messageOf(error).split('\n')[0]}\n${told.join('\n')}\nRepeat it with: npm run simulate -- 1 ${seed}`,
      { cause: error },
    );
  }
}
