import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import type { Lifetime } from '../support/sandbox.ts';

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values: number[]) => percentile(values, 0.5);

/** These two read `/proc`, and so need Linux. Both count all of a process's threads. */
export function megabytes(pid: number, field = 'VmRSS'): number {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024;
}

export function cpuMs(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

export function heading(title: string): void {
  console.log(`\n${title} (Node ${process.version}, ${cpus().length} x ${cpus()[0].model})`);
}

/** Prints a figure, and whether it is within its target if it has one. */
export function report(name: string, value: number, unit: string, most?: number): void {
  const verdict = most === undefined ? '' : `${value <= most ? 'meets' : 'MISSES'} ${most}`;
  console.log(`  ${name.padEnd(62)} ${value.toFixed(value < 10 ? 2 : 0).padStart(7)} ${unit.padEnd(6)} ${verdict}`);
}

/** Stands in for a test's context, and cleans up when the benchmark exits. */
export const lifetime = { after: (cleanUp: () => unknown) => process.setMaxListeners(0).once('exit', cleanUp) };

/** Stands in for a test's context too, and cleans up as soon as `work` has ended. */
export async function within<T>(work: (lifetime: Lifetime) => Promise<T>): Promise<T> {
  const cleanUps: (() => unknown)[] = [];
  try {
    return await work({ after: (cleanUp) => cleanUps.push(cleanUp) });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
