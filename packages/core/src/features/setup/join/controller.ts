import * as z from 'zod';
import type { Node } from '../../../model/node.ts';
import type { ClusterSsh } from '../../../ssh/contract.ts';
import { runTasks, type ScriptResult } from './script.ts';
import type { SlurmSettings, Tasks } from './tasks.ts';

/** As ansible/roles/slurm/files/measure.sh gives it. */
export interface Measured {
  hardware: string;
  /** All that the machine has, in MB. */
  memory: number;
}

/** Machines of one type differ by a few MB. A change of one in `slurm_memory_percent` is more than this. */
const memoryTolerance = 0.009;

/** Whether a worker can run under what the controller has for it. */
export function fits(declared: string | undefined, { hardware, memory }: Measured): boolean {
  const pattern = /RealMemory=(\d+)/;
  if (declared?.replace(pattern, '') !== hardware.replace(pattern, '')) return false;
  const [said = 0, own = 0] = [declared, hardware].map((text) => Number(pattern.exec(text)?.[1]));
  return said <= memory && Math.abs(said - own) <= own * memoryTolerance;
}

/** Slurm's controller, as the workers that join it need it. */
export class Controller {
  readonly node: Node;
  readonly settings: SlurmSettings;
  readonly #reach: ClusterSsh;
  readonly #tasks: Tasks;
  readonly #signal: AbortSignal;
  readonly #unreported = new Map<string, Measured>();
  #declared: Record<string, string>;
  #last: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;

  /** `read` is the result of `readSettings` and `declare` on the node. */
  constructor(node: Node, read: ScriptResult, reach: ClusterSsh, tasks: Tasks, signal: AbortSignal) {
    const [key = '', conf = ''] = [read.outputs.get('key'), read.outputs.get('conf')];
    this.node = node;
    this.settings = { key, conf: Buffer.from(conf, 'base64').toString() };
    this.#declared = declaredIn(read);
    this.#reach = reach;
    this.#tasks = tasks;
    this.#signal = signal;
  }

  /**
   * Returns once the controller has the worker's hardware. Slurm ends a job whose node's layout changes, so slurmd must
   * not start before. A report restarts the controller, and all that come in meanwhile are sent together.
   */
  async expect({ name }: Node, measured: Measured): Promise<void> {
    if (fits(this.#declared[name], measured)) return;
    this.#unreported.set(name, measured);
    this.#next ??= this.#last.then(() => this.#report());
    this.#last = this.#next.catch(() => undefined);
    await this.#next;
  }

  async #report(): Promise<void> {
    // The last report may have given these the right hardware.
    const news = [...this.#unreported].filter(([name, measured]) => !fits(this.#declared[name], measured));
    this.#unreported.clear();
    this.#next = undefined;
    if (news.length === 0) return;
    const task = this.#tasks.declare(this.node, Object.fromEntries(news.map(([name, it]) => [name, it.hardware])));
    const result = await this.#reach.withRootShell(this.node, this.#signal, (shell) => runTasks(shell, [task]));
    this.#declared = declaredIn(result);
  }
}

function declaredIn({ outputs }: ScriptResult): Record<string, string> {
  return z.record(z.string(), z.string()).parse(JSON.parse(outputs.get('declared') ?? '{}'));
}
