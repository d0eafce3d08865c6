import { MusterError } from '../../../base/errors.ts';
import { listed, printable } from '../../../base/wording.ts';
import { gatewayPackagesScript } from '../../../cloud/wireguard/packages.ts';
import { builtIn } from '../../../config/built-in.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { asTask } from '../../../engine/runner/tasks.ts';
import type { Node } from '../../../model/node.ts';
import type { StepOf } from '../../../model/plan.ts';
import { rootCommand } from '../../../ssh/as-root.ts';
import type { ClusterSsh } from '../../../ssh/contract.ts';
import { bootTimeoutOf, play } from '../../setup/index.ts';
import { cleaningScript, cleanMark, leftMark, noCloudInitMark } from '../bake/cleaning.ts';
import { describeEnd, readScript, scriptRunner } from '../bake/script.ts';
import { builderOf } from './capture.ts';

interface BakeContext {
  run: Run;
  reach: ClusterSsh;
  node: Node;
}

/** Installs on the builder and cleans it. After this nobody can log in to it. */
export async function bake(run: Run, { recipe }: StepOf<'bake'>): Promise<void> {
  const node = await builderOf(run);
  const { signal, cluster } = run;
  await run.connect([node], async (connections) => {
    const context = { run, node, reach: await connections.reach() };
    await asTask(run, 'reach the builder', async () => {
      const waitMs = bootTimeoutOf(cluster);
      const warning = await context.reach.awaitReady(node, { signal, waitMs });
      if (warning) run.record({ type: 'warning', message: `The builder: ${warning}` });
    });
    await asTask(run, 'install', () => {
      switch (recipe.kind) {
        case 'roles':
          return runPlaybook(context, builtIn('bake.yml'));
        case 'playbook':
          return runPlaybook(context, recipe.file);
        case 'gateway':
          return runScript(context, gatewayPackagesScript);
        case 'script':
          return runScript(context, readScript(recipe.file));
      }
    });
    await asTask(run, 'clean', () => clean(context));
  });
}

async function runPlaybook({ run, reach, node }: BakeContext, playbook: string): Promise<void> {
  const { cluster, secretValues, signal } = run;
  const template = { ...cluster.template, setup: { ...cluster.template.setup, playbook } };
  let tasks = 0;
  const { failures } = await play({
    occasion: 'setup',
    cluster: { ...cluster, template },
    nodes: [node],
    fresh: [node.name],
    secretValues,
    reach,
    signal,
    advice: 'Fix the cause.',
    report(event) {
      if (event.resource !== 'playbook') tasks++;
      run.record({ type: 'stack', event });
    },
  });
  const [failure] = failures;
  if (failure) throw new MusterError('invalid', `The playbook failed at "${failure.task}": ${failure.message}`);
  if (tasks === 0)
    throw new MusterError('invalid', 'The playbook ran no task on the builder. Give its plays `hosts: all`.');
}

async function runScript({ run, reach, node }: BakeContext, input: string): Promise<void> {
  const { code, stdout, stderr } = await reach.run(node, rootCommand(['sh', '-c', scriptRunner]), {
    signal: run.signal,
    input,
  });
  if (code !== 0) throw new MusterError('invalid', describeEnd(code) + lastLines(stdout + stderr));
}

async function clean({ run, reach, node }: BakeContext): Promise<void> {
  const command = rootCommand(['sh', '-c', cleaningScript, 'sh', run.cluster.name]);
  const { code, stdout, stderr } = await reach.run(node, command, { signal: run.signal });
  const lines = stdout.split(/\r?\n/);
  const left = lines.flatMap((line) => (line.startsWith(leftMark) ? line.slice(leftMark.length) : []));
  if (left.length > 0)
    throw new MusterError(
      'invalid',
      printable(`The builder is not clean, so it was not captured. Left: ${listed(left)}.`),
    );
  if (code !== 0 || !lines.includes(cleanMark))
    throw new MusterError('invalid', `The builder could not be cleaned, so it was not captured.${lastLines(stderr)}`);
  if (lines.includes(noCloudInitMark))
    run.record({
      type: 'warning',
      message: 'The image has no cloud-init, so something else must give its nodes their host keys and login.',
    });
}

function lastLines(text: string): string {
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim() !== '');
  return printable(['', ...lines.slice(-8)].join('\n'));
}
