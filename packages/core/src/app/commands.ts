import type { Command, Flag, Handler } from '../engine/commands/command.ts';
import { accessCommands } from '../features/access/feature.ts';
import { clusterCommands } from '../features/clusters/feature.ts';
import { configCommands } from '../features/config/feature.ts';
import { costCommand } from '../features/cost/feature.ts';
import { vpnCommands } from '../features/gateways/feature.ts';
import { imageCommands } from '../features/images/feature.ts';
import { nodeCommands } from '../features/nodes/feature.ts';
import { operationCommands } from '../features/operations/feature.ts';
import { stackCommands } from '../features/stacks/feature.ts';
import { volumeCommands } from '../features/volumes/feature.ts';

export const helpFlag: Flag = { name: 'help', short: 'h', help: 'Show help' };

export const commonFlags: Flag[] = [
  { name: 'config', short: 'c', value: { name: 'FILE', kind: 'file' }, help: 'Read this config', shellOnly: true },
  { name: 'json', help: 'Print one JSON value, whatever the exit code', shellOnly: true },
  helpFlag,
];

/** Here every front end and policy gets its handlers, so no plan escapes the check of its effects. */
function withOversight(command: Command): Command {
  if (!command.changes) return command;
  const load = async (): Promise<Handler> => {
    const [{ withPolicyNotes }, { checked }] = await Promise.all([
      import('../features/policies/plan-notes.ts'),
      import('../engine/commands/checked.ts'),
    ]);
    return withPolicyNotes(checked(command, await command.load()));
  };
  return { ...command, load };
}

/** Drives the shell, the dashboard, Slack, help, completion and the reference page. */
export const commands: Command[] = [
  ...configCommands,
  ...clusterCommands,
  costCommand,
  ...nodeCommands,
  ...volumeCommands,
  ...accessCommands,
  ...vpnCommands,
  ...stackCommands,
  ...imageCommands,
  ...operationCommands,
].map(withOversight);

/** Some of the table for a front end other than the shell, without the flags that it has no use for. */
export function commandsFor(offered: (command: Command) => boolean, droppedFlags: readonly string[] = []): Command[] {
  const kept = ({ name, shellOnly }: Flag): boolean => !shellOnly && !droppedFlags.includes(name);
  return commands.filter(offered).map((command) => ({
    ...command,
    flags: command.flags.filter(kept),
    examples: command.examples.filter((example) => !/ (--json|--config|-f)\b/.test(example)),
  }));
}
