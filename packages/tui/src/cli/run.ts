import { constants, userInfo } from 'node:os';
import {
  type Command,
  helpOn,
  type Input,
  loadEngine,
  locate,
  MusterError,
  paragraph,
  parseCommand,
  type Report,
  textOf,
  limitsOf,
  toFault,
  type Line,
  wordsBeforeRest,
} from '@muster/core';
import { completionWord } from './completion.ts';
import { exitCodes } from './exit-codes.ts';
import { Output } from './output.ts';
import type { Program, Shell } from './shell.ts';

/** Runs one command line, and ends the process. */
export async function runShell(words: string[], program: Program): Promise<never> {
  const output = new Output(words[0] !== completionWord && wordsBeforeRest(words).includes('--json'));
  let interrupt = (): void => {
    output.value({ error: { kind: 'interrupted', message: 'Interrupted. Nothing was changed.' } });
    void exit(exitCodes.interrupted);
  };
  process.on('SIGINT', () => interrupt());

  const shellFor = (configFlag?: string): Shell => {
    const own = { ...program, actor: actor(), locations: locate(process.env, configFlag) };
    return {
      ...own,
      output,
      onInterrupt: (handler) => (interrupt = handler),
      open: async (locations = own.locations) => {
        const engine = await loadEngine();
        return { engine, session: engine.openSession({ ...own, locations }) };
      },
    };
  };
  return exit(await dispatch(words, shellFor).catch((error: unknown) => output.fail(toFault(error))));
}

async function dispatch(words: string[], shellFor: (configFlag?: string) => Shell): Promise<number> {
  const { grammar, output, version } = shellFor();
  if (words[0] === completionWord) return (await import('./complete-line.ts')).completeLine(shellFor, words[1] ?? '');
  const invocation = parseCommand(grammar, words);
  const help = (topic: string): number => {
    const lines = helpOn(grammar, topic);
    const preface =
      topic === '' ? [...paragraph('Muster runs compute clusters. With no command, it opens the dashboard.'), []] : [];
    return output.report(plain({ help: lines.map(textOf).join('\n') }, [...preface, ...lines]));
  };
  if (invocation.kind === 'help') return help(invocation.topic);

  const { input } = invocation;
  if (input.switches.has('version')) return output.report(plain({ version }, paragraph(version)));
  const shell = shellFor(input.values.get('config'));
  if (invocation.kind === 'bare') {
    const { hasScreen, dashboard } = await import('./dashboard.ts');
    return hasScreen(shell) ? dashboard(shell, input) : help('');
  }
  return 'run' in invocation.command
    ? invocation.command.run(shell, input)
    : runCommand(shell, invocation.command, input);
}

async function runCommand(shell: Shell, command: Command, input: Input): Promise<number> {
  const limits = limitsOf(input);
  if (command.entersNodes) leaveNodesOnSignals(shell);
  const [opened, handler] = await Promise.all([shell.open(), command.load()]);
  const result = await Promise.race([
    handler(opened.session, input),
    ...(limits.timeoutMs === undefined || command.entersNodes ? [] : [giveUp(limits.timeoutMs)]),
  ]);
  switch (result.kind) {
    case 'report':
      return shell.output.report(result.report);
    case 'program':
      return (await import('./hand-over.ts')).handOver(shell, result);
    case 'follow':
      return (await import('./follow.ts')).followLog(shell, opened, result.id);
    case 'amendment':
      return (await import('./amend.ts')).amend(shell, opened, result.amendment, input.switches);
    case 'proposals':
      for (const warning of result.warnings) shell.output.note(warning, 'busy');
      return (await import('./change.ts')).change(shell, opened, result.proposals, {
        switches: input.switches,
        limits,
      });
  }
}

/** The core ends its connections when the process exits, which a signal's default action would skip. */
function leaveNodesOnSignals({ output, onInterrupt }: Shell): void {
  for (const signal of ['SIGTERM', 'SIGHUP'] as const)
    process.on(signal, () => void exit(128 + constants.signals[signal]));
  onInterrupt(() => {
    const message = 'Interrupted. What has started on a node may still be running.';
    output.note(message, 'busy');
    output.value({ error: { kind: 'interrupted', message } });
    void exit(exitCodes.interrupted);
  });
}

/** The runner keeps its own time. This covers a cloud that does not even answer the plan's questions. */
async function giveUp(timeoutMs: number): Promise<never> {
  const waitMs = Math.min(Math.max(timeoutMs, 5000) + 1000, 2 ** 31 - 1);
  await new Promise((resolve) => setTimeout(resolve, waitMs));
  throw new MusterError(
    'unavailable',
    'Timed out while asking the cloud, and nothing was changed. Check the network, or allow longer with --timeout.',
  );
}

function plain(json: object, lines: Line[]): Report {
  return { json, lines, warnings: [], outcome: 'done' };
}

function actor(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no entry in /etc/passwd.
    return `uid ${process.getuid?.()}`;
  }
}

/** Does not wait for idle connections to a cloud, but does for output to a slow pipe. */
async function exit(code: number): Promise<never> {
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
  );
  process.exit(code);
}
