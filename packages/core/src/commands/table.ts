import type { Command, Flag, Handler } from './command.ts';
import { accessCommands } from './entries/access.ts';
import { clusterCommands } from './entries/clusters.ts';
import { configCommands } from './entries/config.ts';
import { costCommand } from './entries/cost.ts';
import { imageCommands } from './entries/images.ts';
import { nodeCommands } from './entries/nodes.ts';
import { operationCommands } from './entries/operations.ts';
import { stackCommands } from './entries/stacks.ts';
import { volumeCommands } from './entries/volumes.ts';
import { vpnCommands } from './entries/vpn.ts';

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
    const [{ attended }, { checked }] = await Promise.all([import('./attended.ts'), import('./checked.ts')]);
    return attended(checked(command, await command.load()));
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
