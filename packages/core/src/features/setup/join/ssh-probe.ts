import type { Node } from '../../../model/node.ts';
import type { ClusterSsh, RootShell } from '../../../ssh/contract.ts';
import { roleFile, runTasks } from './script.ts';

/** One look lasts no longer, so that a program that has lost Muster soon ends. */
const lookSeconds = 10;

export interface SshProbe {
  /** Resolves as the node's port opens, or once the probe has ended for any reason. */
  opened(node: Node): Promise<void>;
  ended: Promise<void>;
}

/**
 * Has the controller watch the ports of workers that are booting. Dialling them from here would take a process for each,
 * for as long as a connection takes to time out, and would find a worker only at the next try.
 */
export function probeSsh(
  reach: ClusterSsh,
  controller: Node,
  { workers, port, signal }: { workers: readonly Node[]; port: number; signal: AbortSignal },
): SshProbe {
  const closed = new Map<string | null, () => void>();
  const openings = new Map(
    workers.map(({ privateIp }) => [privateIp, new Promise<void>((resolve) => closed.set(privateIp, resolve))]),
  );
  const open = (address: string | null): void => {
    closed.get(address)?.();
    closed.delete(address);
  };
  open(null);
  const watch = async (shell: RootShell): Promise<void> => {
    while (closed.size > 0) {
      const settings = {
        addresses: [...closed.keys()],
        port,
        seconds: lookSeconds,
        program: roleFile('slurm/await-ssh.py'),
      };
      const { outputs } = await runTasks(shell, [{ name: 'Probe', scripts: ['slurm/await-ssh.sh'], settings }]);
      for (const address of outputs.get('answering')?.split(' ') ?? []) open(address);
    }
  };
  // The workers are dialled all the same, and that says what is wrong.
  const ended = reach
    .withRootShell(controller, signal, watch)
    .catch(() => undefined)
    .then(() => closed.forEach((_, address) => open(address)));
  return { opened: ({ privateIp }) => openings.get(privateIp) ?? Promise.resolve(), ended };
}
