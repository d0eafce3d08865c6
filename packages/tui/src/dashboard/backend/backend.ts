import { Worker } from 'node:worker_threads';
import { type DemoOptions, makeDemoHome, removeDemoHome } from '@muster/core';
import type { WorkerEvent, WorkerRequest, WorkerSetup } from './protocol.ts';

export interface BackendOptions extends Omit<WorkerSetup, 'demo'> {
  workerScript: string;
  demo: DemoOptions | undefined;
}

export interface CoreWorker {
  send(request: WorkerRequest): void;
  close(): Promise<void>;
}

const closeWithinMs = 20_000;

export function openBackend(
  options: BackendOptions,
  onEvent: (workerEvent: WorkerEvent) => void,
  onCrash: (error: Error) => void,
): CoreWorker {
  const { actor, runnerScript, readonly, demo } = options;
  const locations = demo ? makeDemoHome(demo) : options.locations;
  const workerData: WorkerSetup = { actor, runnerScript, readonly, locations, demo: demo !== undefined };
  const worker = new Worker(options.workerScript, {
    workerData,
    // Whatever a library prints there must not tear the screen.
    stdout: true,
    stderr: true,
    // V8 lets a heap grow by a share of its limit between collections, so lower limits keep it lean.
    resourceLimits: { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 512 },
  });
  worker.stdout.resume();
  worker.stderr.resume();
  worker.on('message', onEvent).on('error', onCrash);
  const exited = new Promise((resolve) => worker.once('exit', resolve));
  const send = (request: WorkerRequest): void => worker.postMessage(request);
  return {
    send,
    async close() {
      worker.off('message', onEvent);
      send({ type: 'close' });
      await Promise.race([exited, new Promise((resolve) => setTimeout(resolve, closeWithinMs).unref())]);
      if (demo) removeDemoHome(locations);
    },
  };
}
