import * as z from 'zod';
import { printable } from '../../../base/wording.ts';
import type { StackEvent } from '../../../model/inventory.ts';
import type { Play, Played } from './contract.ts';

const outcomes = ['ok', 'changed', 'skipped', 'ignored', 'rescued', 'failed', 'unreachable'] as const;
type TaskOutcome = (typeof outcomes)[number];

/** What ansible/plugins/callback/muster.py writes. */
const lineSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('next') }),
  z.object({
    kind: z.literal('result'),
    task: z.string(),
    host: z.string(),
    outcome: z.enum(outcomes),
    message: z.string(),
  }),
  z.object({ kind: z.literal('end'), failed: z.array(z.string()) }),
]);

type Failure = Played['failures'][number];

/** Folds the results of a run into an event for each task and for each failure. */
export class Results {
  changed = 0;
  /** Whether Ansible got as far as its recap. */
  ended = false;
  readonly #report: Play['report'];
  readonly #conceal: (text: string) => string;
  readonly #counts = new Map<string, Map<TaskOutcome, number>>();
  readonly #failures = new Map<string, Failure>();
  readonly #rescued = new Map<string, Failure>();
  #ranAny = false;

  constructor(report: Play['report'], conceal: (text: string) => string) {
    this.#conceal = conceal;
    this.#report = report;
  }

  /** The first of each host. */
  get failures(): Failure[] {
    return [...this.#failures.values()];
  }

  hear(text: string): void {
    const line = lineSchema.parse(JSON.parse(text));
    if (line.kind !== 'result') this.flush();
    if (line.kind === 'end') this.#end(line.failed);
    if (line.kind !== 'result') return;

    const { outcome } = line;
    const task = oneLine(this.#conceal(line.task));
    const counts = this.#counts.get(task) ?? new Map<TaskOutcome, number>();
    this.#counts.set(task, counts.set(outcome, (counts.get(outcome) ?? 0) + 1));
    this.#ranAny = true;
    if (outcome === 'changed') this.changed++;
    const failure = { node: oneLine(line.host), task, message: fewLines(this.#conceal(line.message)) };
    if (outcome === 'rescued') this.#rescued.set(failure.node, failure);
    if (outcome === 'failed' || outcome === 'unreachable') this.#fail(failure, outcome);
  }

  /** Reports the tasks whose results have come in. */
  flush(): void {
    for (const [task, counts] of this.#counts) {
      if (counts.size === 1 && counts.has('skipped')) continue;
      const status = outcomes.flatMap((outcome) => (counts.has(outcome) ? [`${outcome} ${counts.get(outcome)}`] : []));
      this.#tell(task, status.join(', '), counts.has('failed') || counts.has('unreachable') ? 'failed' : 'done');
    }
    this.#counts.clear();
  }

  /** The recap has the last word on whether an error was rescued. */
  #end(failed: readonly string[]): void {
    this.ended = true;
    const hosts = new Set(failed.map(oneLine));
    for (const host of this.#failures.keys()) if (!hosts.has(host)) this.#failures.delete(host);
    for (const host of hosts) {
      const failure = this.#rescued.get(host);
      if (failure && !this.#failures.has(host)) this.#fail(failure, 'failed');
    }
    if (!this.#ranAny) this.#tell('playbook', 'ran no task. Check the hosts that its plays name.', 'done');
  }

  #fail(failure: Failure, outcome: TaskOutcome): void {
    if (!this.#failures.has(failure.node)) this.#failures.set(failure.node, failure);
    const status = outcome === 'failed' ? `failed on ${failure.node}` : `${failure.node} unreachable`;
    this.#tell(failure.task, status, 'failed', failure.message);
  }

  #tell(resource: string, status: string, phase: StackEvent['phase'], reason: string | null = null): void {
    this.#report({ at: Date.now(), resource, type: 'ansible', status, phase, reason });
  }
}

function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, ' ').trim()).slice(0, 200);
}

/** The first line says what failed, and a program's last lines say why. */
export function fewLines(text: string): string {
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim() !== '');
  const kept = lines.length > 4 ? [...lines.slice(0, 1), '...', ...lines.slice(-3)] : lines;
  return printable(kept.map((line) => (line.length > 300 ? `${line.slice(0, 300)}...` : line)).join('\n'));
}
