import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Runs a program on this machine, and throws if it fails. */
export async function call(program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args)).stdout;
}

/** Runs `ip` with words that hold no spaces. */
export const ip = (words: string): Promise<string> => call('ip', ...words.split(' '));
