import { type Call, type Forward, parseXml, type Reply } from '../aws/proxy/wire.ts';
import type { Host } from './host.ts';
import { type Network, publicNetwork } from './network.ts';

/** Puts addresses of the test's public network in place of those that moto reserves, and moves them between hosts. */
export class ElasticAddresses {
  /** By moto's own address. */
  readonly #ours = new Map<string, string>();

  async answer(call: Call, next: Forward, hosts: Iterable<Host>): Promise<Reply> {
    const [reply, outside] = await Promise.all([next(call), publicNetwork()]);
    if (reply.status !== 200) return reply;
    if (['AssociateAddress', 'DisassociateAddress'].includes(call.action)) {
      const ask = async (action: string) =>
        parseXml(await next({ ...call, action, params: { Action: action, Version: call.params.Version } }));
      const addresses: any[] = (await ask('DescribeAddresses')).DescribeAddressesResponse.addressesSet?.item ?? [];
      const instances: any[] = (await ask('DescribeInstances')).DescribeInstancesResponse.reservationSet.item.flatMap(
        ({ instancesSet }: any) => instancesSet.item,
      );
      for (const host of hosts) {
        const [card] = instances.find(({ instanceId }) => instanceId === host.id).networkInterfaceSet.item;
        const held = addresses.find(({ networkInterfaceId }) => networkInterfaceId === card.networkInterfaceId);
        await host.reserve(held ? this.#inPlaceOf(held.publicIp, outside) : null);
      }
    }
    return {
      ...reply,
      body: reply.body.replaceAll(/(?<=<publicIp>)[^<]+/g, (motos) => this.#inPlaceOf(motos, outside)),
    };
  }

  #inPlaceOf(motos: string, outside: Network): string {
    if (!this.#ours.has(motos)) this.#ours.set(motos, outside.take());
    return this.#ours.get(motos)!;
  }
}
