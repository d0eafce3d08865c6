import type { FaultRig } from './rig.ts';

/** Asks for what takes too long for every run. */
export const isThorough = Boolean(process.env.MUSTER_TEST_THOROUGH);

// Every other point leaves the cloud as one of these does. The quicker clouds try them all.
const afterChanges =
  /^after (sending|calling (prepare|launch|power|remove|tearDown|editing\.resize|volumes\.(attach|detach|change)|filesystems\.(create|connect|disconnect|change|remove)|stacks\.(deploy|power|destroy)))/;

/** For a cloud that is slow to answer: its runners are killed only once they have changed something. */
export function sparingly(rig: FaultRig): FaultRig {
  return isThorough ? rig : { ...rig, fatalPoints: afterChanges };
}

/** Its runners are processes that die of SIGKILL. Each has to load the cloud's SDK, so they have fewer points. */
export function withSigkill(rig: FaultRig): FaultRig {
  return { ...sparingly(rig), killsProcesses: true };
}
