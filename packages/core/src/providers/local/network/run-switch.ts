import { startHolding } from '../detached.ts';
import type { LocalHost } from '../host.ts';

const lockOf = (clusterId: string): string => `clusters/${clusterId}/switch.lock`;

export function hasSwitch(host: LocalHost, clusterId: string): Promise<boolean> {
  return host.backend.isLocked(lockOf(clusterId));
}

/** Starts a cluster's switch, unless it runs. The switch finds the running machines by itself. */
export async function runSwitch(host: LocalHost, clusterId: string, nat: boolean): Promise<void> {
  if (await hasSwitch(host, clusterId)) return;
  const { moduleUrl } = await import('./switch.ts');
  const lock = await host.backend.lock(lockOf(clusterId), 1000, 'quick');
  if (!lock) return;
  const script = `process.title = 'muster-switch'; await (await import(process.argv[1])).serveSwitch(${nat});`;
  const command = [process.execPath, '--input-type=module', '--eval', script, moduleUrl];
  await startHolding(lock, host.path('clusters', clusterId), 'switch.log', command);
}
