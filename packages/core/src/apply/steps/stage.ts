import { allEnded } from '../../base/promises.ts';
import type { Step } from '../../model/plan.ts';
import type { Run } from '../run.ts';
import type { Tally } from '../tally.ts';
import { backUp, dropBackup } from './backup.ts';
import { claim } from './claim.ts';
import { close } from './close.ts';
import { relabel, rename } from './edit.ts';
import { discard, equip } from './equip.ts';
import { captureImage } from './image/capture.ts';
import { removeImage } from './image/remove.ts';
import { launch } from './launch.ts';
import { link } from './link.ts';
import { prepare, tearDown } from './network.ts';
import { power } from './power.ts';
import { remove } from './remove.ts';
import { resize } from './resize.ts';
import { setUp } from './setup.ts';
import { deploy, undeploy } from './stack.ts';
import { unlink } from './unlink.ts';
import { retire, update } from './update.ts';
import { changeVolume } from './volume.ts';
import { wake } from './wake.ts';

/** Runs a stage's steps side by side. Each adds to `tallies` as it ends, even if another throws. */
export async function runStage(run: Run, stage: readonly Step[], tallies: Tally[]): Promise<void> {
  await allEnded(stage.map(async (step) => tallies.push(...[(await runStep(run, step)) ?? []].flat())));
}

function runStep(run: Run, step: Step): Promise<Tally | Tally[] | void> {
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
      return equip(run, step);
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
      return import('./image/bake.ts').then(({ bake }) => bake(run, step));
    case 'captureImage':
      return captureImage(run, step);
    case 'importImage':
      return import('./image/import.ts').then(({ importImage }) => importImage(run, step));
    case 'removeImage':
      return removeImage(run, step);
    case 'deploy':
      return deploy(run, step);
    case 'undeploy':
      return undeploy(run);
  }
}
