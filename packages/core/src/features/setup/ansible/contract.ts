import type { Cluster } from '../../../model/cluster.ts';
import type { SharedMount } from '../../../model/filesystem.ts';
import type { StackEvent } from '../../../model/inventory.ts';
import type { Node } from '../../../model/node.ts';
import type { SecretValues } from '../../../model/secrets.ts';
import type { ClusterSsh } from '../../../ssh/contract.ts';

/** One run of `ansible-playbook`. */
export interface Play {
  /** `resume` runs the `resume.yml` beside the playbook. With `setup.elasticluster` and no such file, it runs the playbook. */
  occasion: 'setup' | 'resume';
  cluster: Cluster;
  /** All of the cluster's own nodes that have a machine. Those that are not running are listed, but not played on. */
  nodes: Node[];
  /** The names of those that are new, or that have just been powered on. For `muster setup`, all that run. */
  fresh: string[];
  /** The names of the nodes to play on, if not all that run. */
  only?: ReadonlySet<string> | undefined;
  secretValues?: SecretValues | undefined;
  mounts?: readonly SharedMount[] | undefined;
  /** How to go on if Ansible itself fails, if not by `muster setup`. */
  advice?: string;
  reach: ClusterSsh;
  signal: AbortSignal;
  /** Once for each task that has run, with its counts, and once for each failure. */
  report: (event: StackEvent) => void;
}

export interface Played {
  /** How many results of tasks were changes. */
  changed: number;
  /** By node. A failure that is of no one node, such as a syntax error, is thrown. */
  failures: { node: string; task: string; message: string }[];
}
