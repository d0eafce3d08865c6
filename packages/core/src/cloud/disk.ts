/** A local disk image that has been checked, whatever its format. It names no other file. */
export interface Disk {
  readonly format: 'raw' | 'qcow2' | 'vhd';
  /** As the guest sees it. */
  readonly bytes: number;
  /**
   * The guest's blocks that are not all zeros, in order, from the first that starts at or after `from`. Each has exactly
   * `blockBytes`: the last is padded with zeros. A block's `data` is the caller's to keep.
   */
  blocks(blockBytes: number, from?: number): AsyncIterable<Block>;
  /** A QCOW2 file with the same content, which lasts until `close`. */
  asQcow2(): Promise<{ path: string; bytes: number }>;
  /** Deletes what was converted. */
  close(): Promise<void>;
}

export interface Block {
  offset: number;
  data: Buffer;
}
