/** A gateway's far end of one tunnel. */
export interface Peer {
  publicKey: string;
  /** What lies behind it, and all that it may send from. */
  ranges: string[];
  /** `address:port`, of a hub. */
  endpoint?: string | undefined;
  /** Kept on the gateway and given back as it is, so that a store can tell whose a peer is. Up to 200 of `\w .:/-`. */
  label: string;
}

/** All that a gateway is told. It makes its private key itself. */
export interface Wiring {
  /** Of a hub. */
  listenPort?: number | undefined;
  /** The cluster's own range. */
  localRange: string;
  /** Whether a packet from one peer may go on to another. */
  peerToPeer: boolean;
  peers: Peer[];
}

export interface TunnelStatus {
  publicKey: string;
  /** Null if it has never been wired. */
  wiring: Wiring | null;
  /** By a peer's key, for those that the live interface has. `sinceMs` is by the gateway's own clock, and null for never. */
  handshakes: Map<string, { sinceMs: number | null; receivedBytes: number; sentBytes: number }>;
}

/** WireGuard on one gateway node. Every call throws a `MusterError` that says what to do. */
export interface Tunnels {
  /** Throws if first boot has not installed WireGuard and made the key. Changes nothing. */
  status(): Promise<TunnelStatus>;
  /** Lasts through a reboot. A peer that stays keeps its session, and one that is left out is cut off at once. */
  wire(wiring: Wiring): Promise<void>;
}
