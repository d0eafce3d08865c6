/** What a provider can do. Plans go by it, and docs/providers.md is made from it. Each text is a few words for a table. */
export interface Features {
  /** The cloud's name as people write it. */
  title: string;
  /** What a cluster's own network consists of. Null if it can only join one. */
  ownNetwork: string | null;
  /** What `network.existing` names. Null if it is refused. */
  joins: string | null;
  /** Whether `network.nat` gives private nodes outbound access. */
  nat: boolean;
  /**
   * Whether the cloud's firewall lets in SSH from `network.ssh_from` and nothing else. A text says what else it may.
   * Unless this is true, a setup puts a firewall on the nodes.
   */
  sshFrom: boolean | string;
  /**
   * Its nodes run on the user's own computer, which alone can reach the public ones, and reaches no private address. So
   * `ssh_from` has no part, and a public address gives no outbound access.
   */
  hostOnly?: true;
  spot: boolean;
  /** What `public_ip` gives a node. Null if it is refused. */
  publicAddress: string | null;
  /** Null if `zone` is refused. */
  zones: string | null;
  /** How a pool gets into more zones. Absent if `zones` is refused. */
  spreading?: string;
  /** What `reservation` names. Absent if it is refused. */
  reservations?: string;
  /** What `fabric` gives a pool. Absent if it is refused. */
  fabric?: string;
  /** What a file system that Muster makes is. Absent if it makes none. */
  filesystems?: string;
  /** What `lustre` names. Absent if it is refused. */
  lustre?: string;
  /** What `power off` does to a machine and its bill. */
  powerOff: string;
  hostKeys: boolean;
  /** How much of a node's console it keeps. Null if its API gives none. */
  console: string | null;
  stacks: boolean;
  /** What a data volume is, how it grows, and what a backup of one is. */
  volumes: string;
  volumeGrowth: string;
  backups: string | null;
  /** How a gateway's routes are made. Absent if there are no gateways. */
  gateways?: string;
  /** What an image is. Absent if Muster makes none. */
  images?: string;
  idempotentLaunch: boolean;
  testedAgainst: string;
}
