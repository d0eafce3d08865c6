import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { inheritable, messageOf, MusterError, type TerminalProgram } from '@muster/core';

export interface Return {
  code: number;
  /** What the core makes of the program's failure, if it knows it. */
  explanation: string | null;
  lastWords: string;
}

/** A shared connection or a proxy may hold the pipe open after the program has ended. */
const lingerMs = 200;

/** Gives a program the terminal until it ends. Ctrl-C is the program's to take, so the caller must outlive SIGINT. */
export function runInForeground(program: TerminalProgram, stdout: NodeJS.WriteStream): Promise<Return> {
  const child = spawn(program.file, program.args, {
    stdio: ['inherit', stdout, 'pipe'],
    env: inheritable(process.env),
  });
  let said = '';
  child.stderr.on('data', (chunk: Buffer) => (said = (said + chunk.toString()).slice(-4096))).pipe(process.stderr);
  const stop = (): void => void child.kill();
  process.on('SIGTERM', stop).on('SIGHUP', stop);
  return new Promise<Return>((resolve, reject) => {
    child.on('error', (error) => {
      const fix = 'Check that it is installed, and on the PATH.';
      reject(new MusterError('config', `Cannot start ${program.file} (${messageOf(error)}). ${fix}`));
    });
    child.on('exit', () => {
      const close = (): unknown => (child.stderr.isPaused() ? setTimeout(close, lingerMs) : child.stderr.destroy());
      setTimeout(close, lingerMs).unref();
    });
    child.on('close', (code, signal) =>
      resolve({
        code: code ?? 128 + (signal ? constants.signals[signal] : 0),
        explanation: (code !== 0 && program.explanations.find(({ sign }) => said.includes(sign))?.message) || null,
        lastWords: said.trim().split(/\r*\n/).slice(-3).join(' '),
      }),
    );
  }).finally(() => {
    child.stderr.unpipe(process.stderr);
    process.off('SIGTERM', stop).off('SIGHUP', stop);
  });
}
