import * as z from 'zod';

/** How a template's nodes are reached. */
export const accessSchema = z.object({
  /** A node's or a pool's name: where `muster ssh CLUSTER` goes, and the way to the private nodes. */
  sshTo: z.string().optional(),
  /** OpenSSH's `ProxyCommand`, in place of going through that node. */
  proxyCommand: z.string().optional(),
  port: z.int().optional(),
  /** How long one attempt to connect may take. */
  connectMs: z.number().optional(),
});

export const setupSchema = z.object({
  /** An absolute path. Absent for the built-in playbook. */
  playbook: z.string().optional(),
  /** The program and its first arguments, in place of `ansible-playbook`. */
  command: z.array(z.string()).optional(),
  /** The playbook is given what ElastiCluster gave it. `playbooks` is the folder of an installation's own. */
  elasticluster: z.object({ playbooks: z.string().optional() }).optional(),
  /** True unless it is given. */
  sudo: z.boolean().optional(),
  sudoUser: z.string().optional(),
  extraArgs: z.array(z.string()).optional(),
  /** There are `extraArgs`, which this copy lacks. */
  withheld: z.boolean().optional(),
  /** Ansible's settings, by the names of their environment variables, such as `ANSIBLE_FORKS`. */
  environment: z.record(z.string(), z.string()).optional(),
  /** How long a node may take to answer SSH and to finish cloud-init. */
  waitMs: z.number().optional(),
});
export type Setup = z.infer<typeof setupSchema>;

/** Whether these arguments keep `ansible-playbook` from running every task on every node. */
export function narrows(args: readonly string[]): boolean {
  return args.some((arg) => /^(-[vD]*[Clt]|--(check|limit|tags|skip-tags|start-at-task)(=|$))/.test(arg));
}

export const drainSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('none') }),
  z.object({ kind: z.literal('slurm') }),
  /** With no `kubeconfig`, which is an absolute path, it is the cluster's own or else the user's usual one. */
  z.object({ kind: z.literal('kubernetes'), kubeconfig: z.string().optional(), context: z.string().optional() }),
  /** A node is drained once `command` has ended with 0. `login` is the node that `muster ssh CLUSTER` goes to. */
  z.object({
    kind: z.literal('command'),
    command: z.string(),
    undo: z.string().optional(),
    on: z.enum(['node', 'login', 'local']),
  }),
]);
export type Drain = Exclude<z.infer<typeof drainSchema>, { kind: 'none' }>;

/** What the record knows of a cluster's software. It is absent until a setup has been tried. */
export const readinessSchema = z.object({
  /** The ids of the machines that a setup has succeeded on. */
  configured: z.array(z.string()),
  /** Why the latest setup did not succeed. It is written before one begins, so that a crash leaves it too. */
  failure: z.string().nullable(),
  /** Identifies the servers that the built-in playbook has set up. While they stay, old workers need no setup. */
  servers: z.string().optional(),
});
