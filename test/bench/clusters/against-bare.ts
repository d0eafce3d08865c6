import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { systemClock } from '../../../packages/core/src/base/clock.ts';
import { backlogOf } from '../../../packages/core/src/engine/naming/backlog.ts';
import { Store } from '../../../packages/core/src/store/store.ts';
import { buildPrograms } from '../../../scripts/program.ts';
import { plainImage } from '../../fakes/aws/images.ts';
import type { TestAws } from '../../fakes/aws/server.ts';
import { publicKey } from '../../contract/providers/fixtures.ts';
import { eventually, Sandbox } from '../../support/sandbox.ts';
import { lifetime, report } from '../measure.ts';
import type { Recipe } from './bare.ts';

interface Figure {
  seconds: number;
  calls: string[];
}

/** Muster and the bare script do the same work in turn, each in a cloud that holds nothing else. */
export async function againstBare(aws: TestAws, nodes: number, trace: boolean): Promise<void> {
  const pools = [
    { name: 'login', count: 1 },
    { name: 'compute', count: nodes - 1 },
  ];
  const config = `clouds: {aws: {provider: aws, region: ${aws.region}}}
templates:
  lab:
    cloud: aws
    image: ${plainImage}
    login: {user: ubuntu, key: ~/.ssh/id_ed25519}
    network: {nat: false}
    pools: {${pools.map(({ name, count }) => `${name}: {count: ${count}, size: t3.small}`).join()}}`;
  const yardstick = new Sandbox(lifetime, undefined, aws.env);
  const script = join(yardstick.folder, 'bare.js');
  const recipeFile = join(yardstick.folder, 'recipe.json');
  await buildPrograms([join(import.meta.dirname, 'bare.ts')], yardstick.folder);

  async function measure(title: string, work: () => Promise<unknown>): Promise<Figure> {
    aws.faults.delay('*', 100);
    const [first, start] = [aws.calls.length, Date.now()];
    await work();
    const seconds = (Date.now() - start) / 1000;
    const calls = aws.calls.slice(first);
    if (trace) {
      console.log(`    ${title}: ${seconds} s`);
      for (const { action, at, answeredAt = NaN } of calls)
        console.log(
          `      ${String(at - start).padStart(6)} to ${String(answeredAt - start).padStart(6)} ms  ${action}`,
        );
    }
    return { seconds, calls: calls.map(({ action }) => action) };
  }
  const bare = (command: string) =>
    measure(`bare ${command}`, () =>
      promisify(execFile)(process.execPath, [script, command, recipeFile], { env: yardstick.env }),
    );
  const muster = (user: Sandbox, line: string) => measure(`muster ${line}`, () => user.run(line));

  async function musterUp(): Promise<[Sandbox, Figure]> {
    await aws.reset();
    await warm(aws);
    const user = new Sandbox(lifetime, config, aws.env);
    const figure = await muster(user, 'up lab --yes');
    await finishNaming(aws, user);
    const template = aws.calls.find(({ action }) => action === 'CreateStack')!.params.TemplateBody;
    const recipe: Recipe = { region: aws.region, image: plainImage, publicKey, template, pools };
    writeFileSync(recipeFile, JSON.stringify(recipe));
    return [user, figure];
  }
  async function bareUp(): Promise<Figure> {
    await aws.reset();
    await warm(aws);
    return bare('up');
  }
  const compare = (name: string, ours: Figure, theirs: Figure) => {
    const tell = ({ seconds, calls }: Figure) => `${seconds.toFixed(1)} s, ${calls.length} calls`;
    report(`${name}: ${tell(ours)}; bare ${tell(theirs)}`, ours.seconds / theirs.seconds, 'times', 1.25);
  };

  const [user, up] = await musterUp();
  const ours = [
    await muster(user, 'ls'),
    await muster(user, 'power off lab --yes'),
    await muster(user, 'destroy lab --yes'),
  ];
  compare('up', up, await bareUp());
  report('calls for up', up.calls.length, 'calls', 30);
  for (const [index, command] of ['ls', 'off', 'destroy'].entries())
    compare(command === 'off' ? 'power off' : command, ours[index], await bare(command));

  const [other, again] = await musterUp();
  const halved = await muster(other, `scale lab compute=${Math.ceil(nodes / 2) - 1} --yes`);
  compare('up again', again, await bareUp());
  compare('scale to half', halved, await bare('halve'));
}

/** moto builds a region at its first call, which neither side should pay for. */
async function warm({ ec2, cloudformation }: TestAws): Promise<void> {
  await Promise.all([ec2.describeInstances(), ec2.describeImages(), cloudformation.listStacks()]);
}

/** Names the instances at once, or Muster's naming would take moto's time from the commands that are measured next. */
async function finishNaming({ ec2, instances }: TestAws, { home }: Sandbox): Promise<void> {
  const Resources = (await instances()).map(({ InstanceId }) => InstanceId!);
  await ec2.createTags({ Resources, Tags: [{ Key: 'Name', Value: 'named' }] });
  const backlog = backlogOf(new Store(home, systemClock));
  await eventually(async () => assert.deepEqual(await backlog.keys(), []), 600_000);
}
