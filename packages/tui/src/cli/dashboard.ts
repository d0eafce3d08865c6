import {
  commands,
  type DemoOptions,
  type Input,
  makeDemoHome,
  mostNodes,
  MusterError,
  removeDemoHome,
} from '@muster/core';
import { exitCodes } from './exit-codes.ts';
import type { Shell } from './shell.ts';

export function hasScreen({ output }: Shell): boolean {
  return process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb' && !output.json;
}

/** `demo` is given to start in the demo, and not on the user's own clusters. */
export async function dashboard(shell: Shell, { switches }: Input, demo?: DemoOptions): Promise<number> {
  const { runDashboard } = await import('../dashboard/program.tsx');
  shell.onInterrupt(() => undefined);
  const { code, message } = await runDashboard({ ...shell, readonly: switches.has('readonly'), demo });
  shell.output.aside(message);
  return code;
}

export function demo(shell: Shell, input: Input): Promise<number> {
  const options = { nodes: countOf(input, 'nodes'), churn: countOf(input, 'churn') };
  return hasScreen(shell) ? dashboard(shell, input, options) : listDemo(shell, options);
}

function countOf({ values }: Input, flag: string): number | undefined {
  const text = values.get(flag);
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) <= mostNodes / 2) return Number(text);
  throw new MusterError('usage', `--${flag} ${text} is not a count. Write a whole number up to ${mostNodes / 2}.`);
}

async function listDemo(shell: Shell, options: DemoOptions): Promise<number> {
  const locations = makeDemoHome(options);
  const { engine, session } = await shell.open(locations);
  process.once('exit', () => {
    engine.endDemo(session);
    removeDemoHome(locations);
  });
  await engine.seedDemo(session);
  const { tick } = await import('@muster/core/features/policies');
  await tick(session);
  const ls = await commands.find(({ name }) => name === 'ls')?.load();
  const result = await ls?.(session, { args: [], values: new Map(), lists: new Map(), switches: new Set() });
  return result?.kind === 'report' ? shell.output.report(result.report) : exitCodes.failed;
}
