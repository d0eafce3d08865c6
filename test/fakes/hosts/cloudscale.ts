import { loginUser, mountFolder, userOfHosts } from './hosts.ts';
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { startCloudscale } from '../cloudscale/server.ts';
import { CallFaults } from '../../support/faults.ts';
import { type Received, type Reply, startFaultyServer } from '../../support/faulty-server.ts';
import type { Lifetime } from '../../support/sandbox.ts';
import { Host } from './host.ts';
import { Network, publicNetwork } from './network.ts';

/** A cloudscale.ch whose servers are real hosts, all on one private network with the default subnet. */
export async function startCloudscaleHosts(test: Lifetime, image?: string) {
  const { folder, remove } = await mountFolder();
  const api = await startCloudscale();
  api.faults.changingFor = 0;
  const network = await Network.make('10.0.0.0/17');
  const hosts = new Map<string, Host>();
  const keys = new Map<string, string[]>();

  async function launch({ uuid: id, interfaces }: any, authorizedKey: string): Promise<void> {
    const [outer, inner] = ['public', 'private'].map((kind) => interfaces.find(({ type }: any) => type === kind));
    const place = { id, folder: join(folder, id), network, subnet: network.cidr, address: inner.addresses[0].address };
    const host = new Host({ ...place, public: false, user: loginUser, authorizedKey, image });
    hosts.set(id, host);
    if (outer) await host.reserve((await publicNetwork()).take());
    await host.boot();
    keys.set(id, host.printedKeys);
  }

  /** A server whose host has not booted yet has no public address, so that the stand-in's own is never dialled. */
  function readdress(server: any): void {
    const address = hosts.get(server.uuid)?.publicIp;
    const outer = server.interfaces.find(({ type }: any) => type === 'public');
    if (outer) outer.addresses = address ? [{ ...outer.addresses[0], address }] : [];
    server.ssh_host_keys = keys.get(server.uuid) ?? null;
  }

  async function answer({ method, url, headers, text }: Received): Promise<Reply> {
    const response = await fetch(new URL(url.pathname + url.search, api.url), {
      method,
      headers: { authorization: headers.authorization! },
      body: text || undefined,
    });
    const body: any = response.status === 204 ? undefined : await response.json();
    const [, , collection, id, action] = url.pathname.split('/');
    if (response.ok && collection === 'servers') {
      if (method === 'POST' && !id) await launch(body, JSON.parse(text).ssh_keys[0]);
      if (action === 'stop') await hosts.get(id)!.stop();
      if (action === 'start') await hosts.get(id)!.boot();
      if (method === 'DELETE')
        await hosts
          .get(id)!
          .remove()
          .then(() => hosts.delete(id));
      [body ?? []].flat().forEach(readdress);
    }
    return { status: response.status, body };
  }

  const front = await startFaultyServer({
    faults: new CallFaults(),
    read: (request) => ({ ...request, action: request.method }),
    answer,
    refusal: ({ status }) => ({ status }),
  });
  test.after(async () => {
    front.stop();
    api.stop();
    await Promise.all([...hosts.values()].map((host) => host.remove()));
    await remove();
  });

  return {
    sandbox: (config: string) => userOfHosts(test, config, { ...api.env, CLOUDSCALE_API_URL: `${front.url}/v1` }),
    /** The host of a node of `lab`, such as `compute001`. */
    host(name: string): Host {
      const host = hosts.get(api.servers().find((server) => server.name === `lab-${name}`)?.uuid);
      assert.ok(host, `${name} has no host`);
      return host;
    },
  };
}
