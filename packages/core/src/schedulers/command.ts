import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { messageOf, MusterError } from '../base/errors.ts';
import { allEnded } from '../base/promises.ts';
import { exponential } from '../base/retry.ts';
import { formatDuration, lastLine } from '../base/wording.ts';
import type { Node } from '../model/node.ts';
import type { Drain } from '../model/setup.ts';
import type { RemoteResult } from '../ssh/contract.ts';
import { lingerMs, scriptFor } from './command-script.ts';
import type { Scheduler, SchedulerContext } from './contract.ts';
import { runLocally } from './local-program.ts';

type CommandDrain = Extract<Drain, { kind: 'command' }>;

/** sshd allows ten sessions on a connection, and ten connections that have not yet logged in. */
const mostAtOnce = { node: 32, local: 32, login: 8 };
const mostProbed = 3;
/** How long `holders` waits for the commands that it has just started. */
const firstResultMs = 2000;
const backOff = exponential(500, 30_000);
/** A try that has lasted this long has reached its place, and what the last one said is out of date. */
const reachedMs = 60_000;
const undoTimeoutMs = 120_000;

/** How far the draining of one node has come. */
interface Progress {
  /** Null once it has drained. */
  holder: string | null;
  /** Why the latest try could not be made at all. */
  fault: unknown;
  tries: number;
  nextAt: number;
  running: Promise<void> | null;
  stop: AbortController;
}

export function openCommand(drain: CommandDrain, context: SchedulerContext): Scheduler {
  return new CommandScheduler(drain, context);
}

class CommandScheduler implements Scheduler {
  readonly pollMs = 500;
  readonly #drain: CommandDrain;
  readonly #context: SchedulerContext;
  readonly #limit;
  readonly #progress = new Map<string | null, Progress>();
  #machinesHaveGone = false;

  constructor(drain: CommandDrain, context: SchedulerContext) {
    this.#drain = drain;
    this.#context = context;
    this.#limit = pLimit(mostAtOnce[drain.on]);
  }

  async members(): Promise<null> {
    // The address of a machine that has gone may be someone else's by now.
    if (this.#drain.on === 'local' || this.#machinesHaveGone) return null;
    const { cluster, nodes, signal } = this.#context;
    const pools = cluster.template.pools.filter(({ drain }) => isDeepStrictEqual(drain, this.#drain));
    const running = nodes.filter(({ pool, state }) => state === 'running' && pools.some(({ name }) => name === pool));
    const probed = running.slice(-(this.#drain.on === 'node' ? mostProbed : 1));
    const probes = probed.map((node) => this.#shell(node, 'exit 0\n', signal));
    if (probes.length > 0) await Promise.any(probes).catch(() => Promise.all(probes));
    return null;
  }

  async begin(nodes: readonly Node[]): Promise<void> {
    for (const { id } of nodes) {
      if (this.#progress.has(id)) continue;
      const holder = 'the drain command, which has not started yet';
      this.#progress.set(id, { holder, fault: null, tries: 0, nextAt: 0, running: null, stop: new AbortController() });
    }
  }

  async holders(nodes: readonly Node[]): Promise<Map<string, string[]>> {
    const { clock, signal } = this.#context;
    void this.begin(nodes);
    const tracked = nodes.flatMap((node) => {
      const progress = this.#progress.get(node.id);
      return progress ? [{ node, progress }] : [];
    });
    const started = tracked
      .filter(({ progress }) => progress.holder !== null && !progress.running && progress.nextAt <= clock.now())
      .map(({ node, progress }) => (progress.running = this.#limit(() => this.#try(node, progress))));
    const stopWaiting = new AbortController();
    await Promise.race([
      Promise.all(started),
      clock.sleep(firstResultMs, AbortSignal.any([signal, stopWaiting.signal])),
    ]);
    stopWaiting.abort();
    if (tracked[0] && tracked.every(({ progress }) => progress.fault)) throw tracked[0].progress.fault;
    return new Map(
      tracked.flatMap(({ node, progress: { holder } }) => (holder === null ? [] : [[node.name, [holder]]])),
    );
  }

  async undo(nodes: readonly Node[]): Promise<void> {
    const { clock, signal } = this.#context;
    const { undo, on } = this.#drain;
    const interrupted = await this.#stop(nodes);
    if (undo === undefined) return;
    if (interrupted && on !== 'local') await clock.sleep(lingerMs, signal);
    await allEnded(nodes.map((node) => this.#limit(() => this.#undoOne(node, undo))));
  }

  async forget(nodes: readonly Node[]): Promise<void> {
    this.#machinesHaveGone = true;
    await this.#stop(nodes);
  }

  async #try(node: Node, progress: Progress): Promise<void> {
    const { cluster, clock, signal } = this.#context;
    const holder = 'the drain command, which is still running';
    if (progress.tries === 0) progress.holder = holder;
    const reached = setTimeout(() => Object.assign(progress, { holder, fault: null }), reachedMs).unref();
    try {
      const script = scriptFor(this.#drain.command, cluster.name, node);
      const ran = await this.#shell(node, script, AbortSignal.any([signal, progress.stop.signal]));
      progress.holder = ran.code === 0 ? null : `the drain command, which ${outcomeOf(ran)}`;
      progress.fault = null;
    } catch (error) {
      progress.holder = `the drain command, which could not be run (${messageOf(error)})`;
      progress.fault = error;
    }
    clearTimeout(reached);
    progress.nextAt = clock.now() + backOff(progress.tries++);
    progress.running = null;
  }

  async #undoOne(node: Node, undo: string): Promise<void> {
    const { cluster, signal } = this.#context;
    const late = AbortSignal.timeout(undoTimeoutMs);
    const failure = (what: string): Error =>
      new MusterError('unavailable', `The undo command for ${node.name} ${what}.`);
    const script = scriptFor(undo, cluster.name, node);
    const ran = await this.#shell(node, script, AbortSignal.any([signal, late])).catch((error: unknown) => {
      throw late.aborted ? failure(`did not end in ${formatDuration(undoTimeoutMs)}`) : error;
    });
    if (ran.code !== 0) throw failure(outcomeOf(ran));
  }

  /** Says whether a command was running. */
  async #stop(nodes: readonly Node[]): Promise<boolean> {
    const running = nodes.flatMap(({ id }) => {
      const progress = this.#progress.get(id);
      this.#progress.delete(id);
      progress?.stop.abort();
      return progress?.running ?? [];
    });
    await Promise.all(running);
    return running.length > 0;
  }

  /** The script goes in on standard input, so that neither `ps` nor a login shell of another dialect sees it. */
  async #shell(node: Node, input: string, signal: AbortSignal): Promise<RemoteResult> {
    signal.throwIfAborted();
    if (this.#drain.on === 'local') return runLocally('sh', ['-s'], { signal, input });
    const reach = await this.#context.reach();
    const place = this.#drain.on === 'node' ? node : reach.loginNode;
    if (place?.state !== 'running')
      throw new MusterError('unavailable', `It runs on ${place?.name ?? 'the login node'}, which is not running.`);
    return reach.run(place, 'sh -s', { signal, input });
  }
}

function outcomeOf({ code, stdout, stderr }: RemoteResult): string {
  const line = lastLine(stdout) || lastLine(stderr);
  return line ? `said "${line}"` : `ended with ${code}`;
}
