import { setMaxListeners } from 'node:events';
import { MusterError } from '../../../base/errors.ts';
import { allEnded, unlessAborted } from '../../../base/promises.ts';
import { formatDuration } from '../../../base/wording.ts';
import type { Run } from '../../../engine/runner/run.ts';
import type { SharedMount } from '../../../model/filesystem.ts';
import type { Node } from '../../../model/node.ts';
import type { ClusterSsh, RootShell } from '../../../ssh/contract.ts';
import { bootTimeoutOf } from '../steps/await-nodes.ts';
import { Controller } from './controller.ts';
import { runTasks, type ScriptResult, type ScriptTask, TaskFailure } from './script.ts';
import { probeSsh } from './ssh-probe.ts';
import { Tasks } from './tasks.ts';

/** After this long, workers are dialled though the controller has not seen them answer. */
const longestProbeMs = 180_000;
const longestInstallMs = 3_000_000;
/** Up to this many workers may each keep their login while they install. More are looked in on, in turn. */
const mostWaitingLogins = 8;
const installPollMs = 10_000;

export interface JoinOptions {
  /** A server that is off is no failure, and the installed Slurm is not checked. */
  isResuming: boolean;
  /** Ends the waits. A worker whose scripts have begun finishes them. */
  waiting: AbortSignal;
  /** Whether a login may stay while packages install. */
  mayLinger: boolean;
  mounts: readonly SharedMount[];
}

export interface JoinSink {
  joined(node: Node, warning: string | null): void;
  failed(node: Node, error: unknown): void;
}

/** Joins Slurm's workers without Ansible, each by itself over one login. */
export class Joiner {
  /** How many tasks have changed anything, on all nodes. */
  changed = 0;
  readonly #run: Run;
  readonly #reach: ClusterSsh;
  readonly #tasks: Tasks;
  readonly #options: JoinOptions;
  /** The workers whose installer has been started. */
  readonly #visited = new Set<Node>();
  #controller: Controller | undefined;

  constructor(run: Run, reach: ClusterSsh, nodes: readonly Node[], options: JoinOptions) {
    this.#run = run;
    this.#reach = reach;
    this.#tasks = new Tasks(run.cluster, nodes, options.mounts);
    this.#options = options;
    setMaxListeners(0, options.waiting);
  }

  /** Tells a node that is set up of the others. Workers can join once the servers have been told. */
  async update(node: Node): Promise<void> {
    const [tasks, { signal }] = [this.#tasks, this.#run];
    const isController = node.name === tasks.controller?.name;
    const all = [...tasks.update(node), ...(isController ? [tasks.readSettings(), tasks.declare(node, {})] : [])];
    const result = await this.#reach.withRootShell(node, signal, (shell) => this.#perform(shell, all));
    if (isController) this.#controller = new Controller(node, result, this.#reach, tasks, signal);
  }

  /** After the workers have joined. */
  async settle(): Promise<void> {
    if (!this.#controller) return;
    const tasks = [this.#tasks.settle()];
    await this.#reach.withRootShell(this.#controller.node, this.#run.signal, (shell) => this.#perform(shell, tasks));
  }

  get checksSlurm(): boolean {
    return !this.#options.isResuming && this.#tasks.checkSlurm().length > 0;
  }

  /** Throws if a worker's Slurm lets the users become root. One that does not answer is passed over. */
  async checkSlurm(node: Node): Promise<void> {
    const tasks = this.#tasks.checkSlurm();
    await this.#visit(node, { waiting: this.#options.waiting, waitMs: 0 }, (shell) =>
      this.#perform(shell, tasks),
    ).catch((error: unknown) => {
      if (error instanceof TaskFailure) throw error;
    });
  }

  /** Starts to install a worker's packages, while its servers are being set up. `join` reports what goes wrong. */
  async startInstall(node: Node, waiting: AbortSignal): Promise<void> {
    const start = (shell: RootShell): Promise<ScriptResult> => this.#perform(shell, this.#prepare(node, 0));
    await this.#visit(node, { waiting, waitMs: bootTimeoutOf(this.#run.cluster) }, start).catch(() => undefined);
  }

  async join(workers: readonly Node[], sink: JoinSink): Promise<void> {
    if (workers.length === 0) return;
    const { cluster, clock } = this.#run;
    const { waiting, mayLinger } = this.#options;
    const since = clock.now();
    const probeMs = Math.ceil(Math.min(longestProbeMs, bootTimeoutOf(cluster) / 2));
    const port = cluster.template.access?.port ?? 22;
    const over = new AbortController();
    const timer = setTimeout(() => over.abort(), probeMs);
    const signal = AbortSignal.any([waiting, over.signal]);
    const probe = this.#controller && probeSsh(this.#reach, this.#controller.node, { workers, port, signal });
    const lingerSeconds = mayLinger && workers.length <= mostWaitingLogins ? 600 : 0;
    await allEnded(
      workers.map(async (node) => {
        try {
          this.#requireServers(node);
          await probe?.opened(node);
          sink.joined(node, await this.#joinOne(node, since, lingerSeconds));
        } catch (error) {
          if (!waiting.aborted) sink.failed(node, error);
        }
      }),
    );
    clearTimeout(timer);
    over.abort();
    await probe?.ended;
    this.#run.signal.throwIfAborted();
  }

  #requireServers(node: Node): void {
    if (this.#options.isResuming) return;
    const home = this.#tasks.homeServerFor(node);
    if (!this.#controller)
      throw new MusterError(
        'refused',
        "Slurm's controller is not running. Power on or start the node of the slurm_master pool.",
      );
    if (home && home.state !== 'running')
      throw new MusterError(
        'refused',
        `${home.name} serves /home and is not running. Power it on, or set home_shared to false.`,
      );
  }

  /** Returns a warning, if there is one. */
  async #joinOne(node: Node, since: number, lingerSeconds: number): Promise<string | null> {
    const { clock, cluster } = this.#run;
    const { waiting } = this.#options;
    for (let began: number | undefined; ;) {
      const patience = { waiting, waitMs: bootTimeoutOf(cluster), since: began === undefined ? since : clock.now() };
      const { warning, value: hasJoined } = await this.#visit(node, patience, (shell) =>
        this.#exchange(shell, node, lingerSeconds),
      );
      if (hasJoined) return warning;
      began ??= clock.now();
      if (clock.now() - began > longestInstallMs) {
        const cause = `Its packages are still being installed after ${formatDuration(longestInstallMs)}.`;
        throw new MusterError('unavailable', `${cause} See /run/muster-install.log there.`);
      }
      await clock.sleep(installPollMs, waiting);
    }
  }

  /** False if the worker is still installing. */
  async #exchange(shell: RootShell, node: Node, lingerSeconds: number): Promise<boolean> {
    const [tasks, controller] = [this.#tasks, this.#controller];
    const { outputs, isPending } = await this.#perform(shell, [
      ...this.#prepare(node, lingerSeconds),
      ...(this.checksSlurm ? tasks.checkSlurm() : []),
      ...tasks.configure(node, controller?.settings ?? null),
    ]);
    if (isPending) return false;
    const measured = { hardware: outputs.get('hardware') ?? '', memory: Number(outputs.get('memory')) };
    if (controller) await unlessAborted(controller.expect(node, measured), this.#run.signal);
    // Without /home, a worker's slurmd waits for it by itself.
    const hasHome = (tasks.homeServerFor(node)?.state ?? 'running') === 'running';
    await this.#perform(shell, tasks.start(node, controller !== undefined && hasHome));
    return true;
  }

  #prepare(node: Node, seconds: number): ScriptTask[] {
    const isFirst = !this.#visited.has(node);
    this.#visited.add(node);
    return this.#tasks.prepare(node, { wait_seconds: seconds, is_first_try: isFirst });
  }

  #visit<T>(
    node: Node,
    patience: { waiting: AbortSignal; waitMs: number; since?: number },
    work: (shell: RootShell) => Promise<T>,
  ): Promise<{ warning: string | null; value: T }> {
    return this.#reach.whenReady(node, { ...patience, signal: this.#run.signal }, work);
  }

  async #perform(shell: RootShell, tasks: ScriptTask[]): Promise<ScriptResult> {
    const result = await runTasks(shell, tasks);
    this.changed += result.changed;
    return result;
  }
}
