import { allEnded } from '../../base/promises.ts';
import { claim } from '../../features/adopt/steps/claim.ts';
import { prepare, tearDown } from '../../features/clusters/steps/network.ts';
import { retire, update } from '../../features/clusters/steps/update.ts';
import { close } from '../../features/drain/steps/close.ts';
import { link } from '../../features/gateways/steps/link.ts';
import { unlink } from '../../features/gateways/steps/unlink.ts';
import { captureImage } from '../../features/images/steps/capture.ts';
import { removeImage } from '../../features/images/steps/remove.ts';
import { relabel, rename } from '../../features/nodes/steps/edit.ts';
import { launch } from '../../features/nodes/steps/launch.ts';
import { power } from '../../features/nodes/steps/power.ts';
import { remove } from '../../features/nodes/steps/remove.ts';
import { resize } from '../../features/nodes/steps/resize.ts';
import { setUp } from '../../features/setup/steps/setup.ts';
import { wake } from '../../features/setup/steps/wake.ts';
import { deploy, undeploy } from '../../features/stacks/steps/deploy.ts';
import { backUp, dropBackup } from '../../features/volumes/steps/backup.ts';
import { discard, attachVolumes } from '../../features/volumes/steps/node-volumes.ts';
import { changeVolume } from '../../features/volumes/steps/volume.ts';
import type { Step } from '../../model/plan.ts';
import type { ProgressCounter } from './progress-counter.ts';
import type { Run } from './run.ts';

/** Runs a stage's steps side by side. Each adds to `counters` as it ends, even if another throws. */
export async function runStage(run: Run, stage: readonly Step[], counters: ProgressCounter[]): Promise<void> {
  await allEnded(stage.map(async (step) => counters.push(...[(await runStep(run, step)) ?? []].flat())));
}

function runStep(run: Run, step: Step): Promise<ProgressCounter | ProgressCounter[] | void> {
  switch (step.kind) {
    case 'prepare':
      return prepare(run);
    case 'launch':
      return launch(run, step);
    case 'power':
      return power(run, step);
    case 'close':
      return close(run, step);
    case 'remove':
      return remove(run, step);
    case 'tearDown':
      return tearDown(run);
    case 'resize':
      return resize(run, step);
    case 'rename':
      return rename(run, step);
    case 'relabel':
      return relabel(run, step);
    case 'claim':
      return claim(run, step);
    case 'update':
      return update(run);
    case 'retire':
      return retire(run, step);
    case 'volume':
      return changeVolume(run, step);
    case 'backUp':
      return backUp(run, step);
    case 'dropBackup':
      return dropBackup(run, step);
    case 'equip':
      return attachVolumes(run, step);
    case 'discard':
      return discard(run, step);
    case 'link':
      return link(run, step);
    case 'unlink':
      return unlink(run);
    case 'setup':
      return setUp(run, step);
    case 'wake':
      return wake(run, step);
    case 'bake':
      return import('../../features/images/steps/bake.ts').then(({ bake }) => bake(run, step));
    case 'captureImage':
      return captureImage(run, step);
    case 'importImage':
      return import('../../features/images/steps/import.ts').then(({ importImage }) => importImage(run, step));
    case 'removeImage':
      return removeImage(run, step);
    case 'deploy':
      return deploy(run, step);
    case 'undeploy':
      return undeploy(run);
  }
}
