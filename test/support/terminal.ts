import assert from 'node:assert/strict';
import { type IPty, spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { eventually, type Sandbox } from './sandbox.ts';

export const keys = {
  enter: '\r',
  esc: '\x1b',
  tab: '\t',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  pageUp: '\x1b[5~',
  pageDown: '\x1b[6~',
  ctrlC: '\x03',
  ctrlD: '\x04',
  ctrlU: '\x15',
  ctrlZ: '\x1a',
};

export interface TerminalOptions {
  columns?: number;
  rows?: number;
  env?: Record<string, string>;
  /** Runs this in place of `muster`. */
  command?: string[];
}

/** A program in a real pseudo-terminal, read through a terminal emulator as a person would see it. */
export class Terminal {
  readonly pty: IPty;
  readonly emulator: InstanceType<typeof xterm.Terminal>;
  readonly exited: Promise<number>;
  /** Every byte that the program has written. */
  raw = '';

  constructor(
    sandbox: Sandbox,
    line = '',
    { columns = 100, rows = 30, env = {}, command = sandbox.command }: TerminalOptions = {},
  ) {
    const [program, ...args] = [...command, ...line.split(' ').filter(Boolean)];
    this.emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
    this.pty = spawn(program, args, { cols: columns, rows, cwd: sandbox.folder, env: { ...sandbox.env, ...env } });
    this.pty.onData((data) => {
      this.raw += data;
      this.emulator.write(data);
    });
    this.emulator.onData((reply) => this.pty.write(reply));
    let running = true;
    this.exited = new Promise((resolve) =>
      this.pty.onExit(({ exitCode }) => {
        running = false;
        this.emulator.write('', () => resolve(exitCode));
      }),
    );
    sandbox.adopt({ kill: (signal) => running && this.pty.kill(signal) });
  }

  get lines(): string[] {
    const buffer = this.emulator.buffer.active;
    return Array.from(
      { length: this.emulator.rows },
      (_, row) => buffer.getLine(buffer.baseY + row)?.translateToString(true, 0, this.emulator.cols) ?? '',
    );
  }

  get screen(): string {
    return this.lines.join('\n');
  }

  see(...patterns: RegExp[]): Promise<void> {
    return this.seeWithin(30_000, ...patterns);
  }

  async seeWithin(limitMs: number, ...patterns: RegExp[]): Promise<void> {
    await eventually(
      () =>
        patterns.forEach((pattern) =>
          assert.ok(pattern.test(this.screen), `${pattern} is not on screen:\n${this.screen}`),
        ),
      limitMs,
    );
  }

  async lose(pattern: RegExp): Promise<void> {
    await eventually(
      () => assert.ok(!pattern.test(this.screen), `${pattern} is still on screen:\n${this.screen}`),
      30_000,
    );
  }

  /** Types, then waits for what should follow. */
  async press(input: string, ...patterns: RegExp[]): Promise<void> {
    this.pty.write(input);
    await this.see(...patterns);
  }

  resize(columns: number, rows: number): void {
    this.emulator.resize(columns, rows);
    this.pty.resize(columns, rows);
  }
}
