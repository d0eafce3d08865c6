import { ip } from './programs.ts';

const toNumber = (address: string): number => address.split('.').reduce((sum, part) => sum * 256 + Number(part), 0);
const toBytes = (number: number): number[] => [24, 16, 8, 0].map((shift) => (number >>> shift) & 255);

let links = 0;

/** A bridge, and the addresses that are in use on it. */
export class Network {
  readonly bridge = `br${links++}`;
  readonly cidr: string;
  readonly #taken = new Set<string>();

  private constructor(cidr: string) {
    this.cidr = cidr;
  }

  /** Without `ownAddress`, the test itself has no route to the network. */
  static async make(cidr: string, ownAddress?: string): Promise<Network> {
    const network = new Network(cidr);
    await ip(`link add ${network.bridge} address 02:01:00:00:00:01 up type bridge`);
    if (ownAddress) await ip(`address add ${network.#withBits(ownAddress)} dev ${network.bridge}`);
    return network;
  }

  /** The lowest free address, so that addresses are reused. AWS keeps a subnet's first four. */
  take(subnet = this.cidr, wished?: string): string {
    for (let number = wished ? toNumber(wished) : toNumber(subnet.split('/')[0]) + 4; ; number++) {
      const address = toBytes(number).join('.');
      if (this.#taken.has(address)) continue;
      this.#taken.add(address);
      return address;
    }
  }

  release(address: string): void {
    this.#taken.delete(address);
  }

  /** Gives the namespace of a process a device on this network. The result unplugs it. */
  async plug(pid: number, device: string, address: string): Promise<{ inside: string; unplug(): Promise<unknown> }> {
    const link = `veth${links++}`;
    // The same address always has the same MAC, so that no neighbour's ARP cache goes stale.
    const mac = [2, 0, ...toBytes(toNumber(address))].map((byte) => byte.toString(16).padStart(2, '0')).join(':');
    await ip(`link add ${link} master ${this.bridge} up type veth peer name ${device} address ${mac} netns ${pid}`);
    return {
      inside: `ip address add ${this.#withBits(address)} dev ${device}; ip link set ${device} up`,
      unplug: () => ip(`link delete ${link}`),
    };
  }

  #withBits(address: string): string {
    return `${address}/${this.cidr.split('/')[1]}`;
  }
}

let outside: Promise<Network> | undefined;

/** The internet of a test file: a range that is kept for documentation, and the only one that the test can reach. */
export function publicNetwork(): Promise<Network> {
  return (outside ??= Network.make('198.51.100.0/24', '198.51.100.1'));
}
