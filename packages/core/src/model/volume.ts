/** A data volume as its cloud reports it. Its tags tell all of this that the cloud does not. */
export interface Volume {
  id: string;
  /** A UUID that it is given when it is made, and keeps through a restore, a new name and a new owner. */
  key: string;
  clusterId: string;
  clusterName: string;
  name: string;
  /** `changing` is any work in hand, such as growing, attaching or detaching. */
  state: 'creating' | 'available' | 'attached' | 'changing' | 'deleting' | 'failed';
  reason: string | null;
  sizeGb: number;
  type: string | null;
  zone: string | null;
  /** As `Machine.id`. The machine need not be Muster's. */
  machineId: string | null;
  /** The cloud's word for where it is attached, such as `/dev/sdf` or a LUN, which `attach` takes back. */
  device: string | null;
  /** Where that machine's Linux may show it, the surest first. None may be a path that another disk could have. */
  paths: string[];
  readOnly: boolean;
  /** It is deleted with its node. */
  scratch: boolean;
  description: string;
  /** The user's own. */
  tags: Record<string, string>;
  createdAt: number;
}

export interface Backup {
  id: string;
  key: string;
  name: string;
  /** Of the volume, as it was when the backup was made. */
  volumeKey: string;
  volumeName: string;
  clusterId: string;
  clusterName: string;
  state: 'creating' | 'ready' | 'failed';
  sizeGb: number;
  createdAt: number;
}
