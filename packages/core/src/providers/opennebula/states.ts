import type { MachineState } from '../../model/inventory.ts';

export const vmStates = { pending: 1, hold: 2, active: 3, poweroff: 8, undeployed: 9 } as const;

type Table = Partial<Record<MachineState, Record<string, number>>>;

const outer: Table = {
  pending: { INIT: 0, PENDING: 1, HOLD: 2, CLONING: 10 },
  stopped: { STOPPED: 4, SUSPENDED: 5, POWEROFF: 8, UNDEPLOYED: 9 },
  gone: { DONE: 6 },
  failed: { CLONING_FAILURE: 11 },
};

/** An `ACTIVE` VM's `LCM_STATE`. Work on a VM that is off counts as `stopping`, since it ends with the VM off. */
const whileActive: Table = {
  pending: {
    LCM_INIT: 0,
    PROLOG: 1,
    BOOT: 2,
    SAVE_MIGRATE: 7,
    PROLOG_MIGRATE: 8,
    PROLOG_RESUME: 9,
    CLEANUP_RESUBMIT: 15,
    BOOT_UNKNOWN: 19,
    BOOT_POWEROFF: 20,
    BOOT_SUSPENDED: 21,
    BOOT_STOPPED: 22,
    PROLOG_UNDEPLOY: 31,
    BOOT_UNDEPLOY: 32,
    BOOT_MIGRATE: 35,
    PROLOG_MIGRATE_UNKNOWN: 60,
  },
  running: {
    RUNNING: 3,
    MIGRATE: 4,
    HOTPLUG: 17,
    HOTPLUG_SNAPSHOT: 24,
    HOTPLUG_NIC: 25,
    HOTPLUG_SAVEAS: 26,
    DISK_SNAPSHOT: 57,
    DISK_SNAPSHOT_DELETE: 59,
    DISK_RESIZE: 62,
    HOTPLUG_RESIZE: 66,
    BACKUP: 69,
  },
  stopping: {
    SAVE_STOP: 5,
    SAVE_SUSPEND: 6,
    EPILOG_STOP: 10,
    SHUTDOWN_POWEROFF: 18,
    HOTPLUG_SAVEAS_POWEROFF: 27,
    HOTPLUG_SAVEAS_SUSPENDED: 28,
    SHUTDOWN_UNDEPLOY: 29,
    EPILOG_UNDEPLOY: 30,
    HOTPLUG_PROLOG_POWEROFF: 33,
    HOTPLUG_EPILOG_POWEROFF: 34,
    PROLOG_MIGRATE_POWEROFF: 43,
    PROLOG_MIGRATE_SUSPEND: 45,
    DISK_SNAPSHOT_POWEROFF: 51,
    DISK_SNAPSHOT_REVERT_POWEROFF: 52,
    DISK_SNAPSHOT_DELETE_POWEROFF: 53,
    DISK_SNAPSHOT_SUSPENDED: 54,
    DISK_SNAPSHOT_DELETE_SUSPENDED: 56,
    DISK_RESIZE_POWEROFF: 63,
    DISK_RESIZE_UNDEPLOYED: 64,
    HOTPLUG_NIC_POWEROFF: 65,
    HOTPLUG_SAVEAS_UNDEPLOYED: 67,
    HOTPLUG_SAVEAS_STOPPED: 68,
    BACKUP_POWEROFF: 70,
    RESTORE: 71,
  },
  deleting: { EPILOG: 11, SHUTDOWN: 12, CLEANUP_DELETE: 23 },
  failed: {
    BOOT_FAILURE: 36,
    BOOT_MIGRATE_FAILURE: 37,
    PROLOG_MIGRATE_FAILURE: 38,
    PROLOG_FAILURE: 39,
    EPILOG_FAILURE: 40,
    EPILOG_STOP_FAILURE: 41,
    EPILOG_UNDEPLOY_FAILURE: 42,
    PROLOG_MIGRATE_POWEROFF_FAILURE: 44,
    PROLOG_MIGRATE_SUSPEND_FAILURE: 46,
    BOOT_UNDEPLOY_FAILURE: 47,
    BOOT_STOPPED_FAILURE: 48,
    PROLOG_RESUME_FAILURE: 49,
    PROLOG_UNDEPLOY_FAILURE: 50,
    PROLOG_MIGRATE_UNKNOWN_FAILURE: 61,
  },
  unknown: { UNKNOWN: 16 },
};

interface VmState {
  state: MachineState;
  /** OpenNebula's own word. */
  word: string;
}

const inOrder: MachineState[] = ['pending', 'running', 'stopping', 'stopped', 'deleting', 'failed', 'gone', 'unknown'];

function byNumber(table: Table): Map<number, VmState> {
  return new Map(
    inOrder.flatMap((state) => Object.entries(table[state] ?? {}).map(([word, number]) => [number, { state, word }])),
  );
}

const [outerMeanings, activeMeanings] = [byNumber(outer), byNumber(whileActive)];

export function vmStateOf({ STATE, LCM_STATE }: { STATE: number; LCM_STATE: number }): VmState {
  const meaning = STATE === vmStates.active ? activeMeanings.get(LCM_STATE) : outerMeanings.get(STATE);
  return meaning ?? { state: 'unknown', word: `STATE ${STATE}, LCM_STATE ${LCM_STATE}` };
}
