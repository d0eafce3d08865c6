import { readFileSync } from 'node:fs';
import { quote } from 'shlex';
import { MusterError } from '../../../base/errors.ts';
import { builtIn } from '../../../config/built-in.ts';
import type { Settings } from '../../../model/template.ts';
import type { RootShell } from '../../../ssh/contract.ts';
import { fewLines } from '../ansible/results.ts';

// Runs the roles' scripts as ansible/action_plugins/muster_script.py does, but many tasks in one go.

export interface ScriptTask {
  name: string;
  /** Each is a role's name and one of its files, as in `time/set-time.sh`. */
  scripts: string[];
  settings?: Partial<Settings>;
  args?: string[];
}

export interface ScriptResult {
  /** How many of the tasks changed anything. */
  changed: number;
  outputs: Map<string, string>;
  /** A task has left work going on, and must be run again. Those after it have not been run. */
  isPending: boolean;
}

export class TaskFailure extends MusterError {
  readonly task: string;

  constructor(task: string, message: string) {
    super('invalid', `At "${task}": ${message}`);
    this.task = task;
  }
}

/** As `EX_TEMPFAIL`. */
const pendingCode = 75;
const timeoutMs = 1_200_000;

const files = new Map<string, string>();

function read(path: string): string {
  const text = files.get(path) ?? readFileSync(builtIn(path), 'utf8').trimEnd();
  files.set(path, text);
  return text;
}

export function roleFile(name: string): string {
  return read(`roles/${name.replace('/', '/files/')}`);
}

function linesOf(value: Settings[string] | undefined): string[] {
  if (value === null || value === undefined) return [];
  if (Array.isArray(value)) return value.flatMap(linesOf);
  if (typeof value !== 'object') return String(value).replace(/\n+$/, '').split('\n');
  return [...Object.entries(value).flatMap(([key, inner]) => linesOf(inner).map((line) => `${key} ${line}`)), '--'];
}

export function composeScript(tasks: readonly ScriptTask[]): string {
  const bodies = tasks.flatMap(({ scripts, settings = {}, args = [] }, index) => [
    `output task ${index}`,
    ...Object.entries(settings).map(([name, value]) => `${name}=${quote(linesOf(value).join('\n'))}`),
    `set -- ${args.map(quote).join(' ')}`,
    ...scripts.map((script) => `(\n${roleFile(script)}\n)`),
  ]);
  return [`functions=${quote(read('functions.sh'))}`, 'eval "$functions"', ...bodies].join('\n');
}

export async function runTasks(shell: RootShell, tasks: readonly ScriptTask[]): Promise<ScriptResult> {
  const { code, stdout, stderr } = await shell.run(composeScript(tasks), timeoutMs);
  const outputs = new Map<string, string>();
  const changed = new Set<string>();
  for (const line of stdout.split('\n')) {
    const [, name, value = ''] = /^@(\w+) ?(.*)$/.exec(line) ?? [];
    const task = outputs.get('task');
    if (name !== undefined) outputs.set(name, value);
    else if (line !== '' && task !== undefined) changed.add(task);
  }
  if (code === 0 || code === pendingCode) return { changed: changed.size, outputs, isPending: code !== 0 };
  const task = tasks[Number(outputs.get('task') ?? 0)];
  throw new TaskFailure(task?.name ?? 'the start', fewLines(stderr) || `It ended with ${code}.`);
}
